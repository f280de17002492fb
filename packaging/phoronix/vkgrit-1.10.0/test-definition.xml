<?xml version="1.0"?>
<PhoronixTestSuite>
  <TestInformation>
    <Title>vkgrit</Title>
    <AppVersion>Suite 11</AppVersion>
    <Description>Draws virtualized geometry through Vulkan with no window: dense meshes, a million instances, a textured interior, foliage and thin parts. It times mesh shaders, vertex shaders, a compute rasterizer and their best mix, and gives no result if the driver draws wrongly. It runs the vkgrit that is on the PATH.</Description>
    <ResultScale>Frames Per Second</ResultScale>
    <Proportion>HIB</Proportion>
    <TimesToRun>2</TimesToRun>
  </TestInformation>
  <TestProfile>
    <Version>1.10.0</Version>
    <SupportedPlatforms>Linux, Windows</SupportedPlatforms>
    <SoftwareType>Benchmark</SoftwareType>
    <TestType>Graphics</TestType>
    <License>Free</License>
    <Status>Unverified</Status>
    <RequiresDisplay>FALSE</RequiresDisplay>
    <EnvironmentSize>1</EnvironmentSize>
    <Maintainer>The vkgrit authors</Maintainer>
  </TestProfile>
</PhoronixTestSuite>
