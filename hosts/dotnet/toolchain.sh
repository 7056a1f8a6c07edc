# shellcheck shell=bash
# Sourced by the scripts beside it. It installs a private .NET SDK, and keeps that off the network.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)"
built="$root/target/hosts/dotnet"
sdk="$root/target/hosts/dotnet-sdk"

export DOTNET_ROOT="$sdk/lib/dotnet" DOTNET_CLI_HOME="$sdk/home"
export PATH="$DOTNET_ROOT:$PATH"
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
export DOTNET_GENERATE_ASPNET_CERTIFICATE=false
# It then needs no ICU.
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY=0
# No build server outlives a script.
export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false

if [ ! -x "$DOTNET_ROOT/dotnet" ]; then
  micromamba create --quiet --yes --prefix "$sdk" --channel conda-forge dotnet-sdk=10
fi

# This SDK would download the reference assemblies of .NET Standard 2.1, which SDK 3.1 still shipped.
if [ ! -d "$DOTNET_ROOT/packs/NETStandard.Library.Ref" ]; then
  micromamba create --quiet --yes --no-deps --prefix "$sdk-3.1" --channel conda-forge dotnet-sdk=3.1
  mv "$sdk-3.1/lib/dotnet/packs/NETStandard.Library.Ref" "$DOTNET_ROOT/packs/"
  rm -rf "$sdk-3.1"
fi

mkdir -p "$DOTNET_CLI_HOME/.nuget/NuGet"
echo '<configuration><packageSources><clear /></packageSources></configuration>' \
  > "$DOTNET_CLI_HOME/.nuget/NuGet/NuGet.Config"

# Builds one project, or the solution, optimised.
build() {
  dotnet build "$root/hosts/dotnet/$1" --configuration Release --verbosity quiet -maxCpuCount:1
}
