#!/bin/sh
binary=$(command -v vkgrit)
echo $? >~/install-exit-status

# Each path that has a figure gets a line of its own. A score of another suite's version gets none.
cat >vkgrit <<END
#!/bin/sh
"$binary" score "\$@" >"\$LOG_FILE" 2>&1
echo \$? >~/test-exit-status
results=\$(grep '^score=.* suite=11 ' "\$LOG_FILE" | tr ' ' '\n' | sed -nE 's/^(auto|mesh|vertex|compute)=([0-9.]+)/result_\1 \2/p')
echo "\$results" >>"\$LOG_FILE"
END
chmod +x vkgrit
