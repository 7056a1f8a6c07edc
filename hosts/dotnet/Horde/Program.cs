using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using Abilium;
using Horde;

// As in benches/horde/measure.rs.
const int WarmFrames = 900, TimedFrames = 240, FirstMove = WarmFrames - 30;

if (args.Length != 3 || !int.TryParse(args[2], out var units) || units is < 200 or > 1_200_000)
{
    Console.Error.WriteLine("usage: Horde LIBRARY PACK UNITS, with 200 to 1200000 units");
    return 2;
}

var library = NativeLibrary.Load(args[0]);
NativeLibrary.SetDllImportResolver(typeof(Runtime).Assembly, (_, _, _) => library);

using var catalog = Catalog.Load(args[1]);
using var game = new Game(catalog, units);
for (var frame = 0; frame < WarmFrames; frame++)
{
    game.Play(frame, frame >= FirstMove);
}

var (times, blows) = (new double[TimedFrames], 0);
var allocated = GC.GetAllocatedBytesForCurrentThread();
for (var frame = 0; frame < TimedFrames; frame++)
{
    var start = Stopwatch.GetTimestamp();
    blows += game.Play(WarmFrames + frame, true);
    times[frame] = Stopwatch.GetElapsedTime(start).TotalMilliseconds;
}
var garbage = GC.GetAllocatedBytesForCurrentThread() - allocated;

Array.Sort(times);
Console.WriteLine(FormattableString.Invariant(
    $"{times[TimedFrames / 2]:F3} ms a frame; {blows} blows, hash {game.Hash:x16}, {garbage} bytes of garbage"));
return 0;
