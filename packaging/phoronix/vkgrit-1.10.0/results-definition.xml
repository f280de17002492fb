<?xml version="1.0"?>
<PhoronixTestSuite>
  <ResultsParser>
    <OutputTemplate>result_auto #_RESULT_#</OutputTemplate>
    <LineHint>result_auto</LineHint>
    <ArgumentsDescription>Path: Best Mix</ArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>result_mesh #_RESULT_#</OutputTemplate>
    <LineHint>result_mesh</LineHint>
    <ArgumentsDescription>Path: Mesh Shaders</ArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>result_vertex #_RESULT_#</OutputTemplate>
    <LineHint>result_vertex</LineHint>
    <ArgumentsDescription>Path: Vertex Shaders</ArgumentsDescription>
  </ResultsParser>
  <ResultsParser>
    <OutputTemplate>result_compute #_RESULT_#</OutputTemplate>
    <LineHint>result_compute</LineHint>
    <ArgumentsDescription>Path: Compute</ArgumentsDescription>
  </ResultsParser>
</PhoronixTestSuite>
