package main

import (
	"cmp"
	"slices"
	"time"
)

// builds returns the plugin, and then the build that it is compared with, if any.
func (b *bench) builds() []string {
	if b.against == "" {
		return []string{b.plugin}
	}
	return []string{b.plugin, b.against}
}

// pluginRow measures each build. Each call of run must first bring about the same starting state.
func (b *bench) pluginRow(program string, run func(binary string) measurement) row {
	if b.against != "" {
		// The first write to an object adds to it, so no build may have the first run.
		run(b.against)
	}
	builds := b.builds()
	medians := alternate(len(builds), repeatsFor, func(build int) measurement { return run(builds[build]) })
	return row{program: program, results: medians}
}

// readingRow is pluginRow for a command that changes nothing.
func (b *bench) readingRow(program string, args ...string) row {
	return b.pluginRow(program, func(binary string) measurement { return b.execute(binary, args...) })
}

// peerRow measures something other than the plugin.
func peerRow(program string, run func() measurement) row {
	return row{program: program, results: alternate(1, repeatsFor, func(int) measurement { return run() })}
}

func (b *bench) kubectlRow(args ...string) row {
	return peerRow("kubectl "+args[0], func() measurement { return b.execute(b.kubectl(), args...) })
}

// slowKubectlRow runs kubectl once, unless slow peers are left out.
func (b *bench) slowKubectlRow(program string, args ...string) row {
	if b.skipSlowPeers {
		return row{}
	}
	return row{program: program, results: []measurement{b.execute(b.kubectl(), args...)}}
}

// repeatsFor says how many runs of this length it takes for noise not to matter.
func repeatsFor(took time.Duration) int {
	switch {
	case took < time.Second:
		return 15
	case took < 10*time.Second:
		return 5
	default:
		return 1
	}
}

// alternate runs the builds in turn, for as many rounds as repeats asks of the quickest first run,
// and returns the median of each. Every other round is in reverse, so that a drift favours none.
func alternate(builds int, repeats func(time.Duration) int, run func(build int) measurement) []measurement {
	runs := make([][]measurement, builds)
	rounds := 1
	for round := 0; round < rounds; round++ {
		for turn := range builds {
			build := turn
			if round%2 == 1 {
				build = builds - 1 - turn
			}
			runs[build] = append(runs[build], run(build))
			rounds = max(rounds, repeats(runs[build][0].took))
		}
	}
	medians := make([]measurement, builds)
	for build := range medians {
		medians[build] = median(runs[build])
	}
	return medians
}

// median returns the run of the median time, with the median peak of them all.
func median(runs []measurement) measurement {
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.took, b.took) })
	middle := runs[len(runs)/2]
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.peak, b.peak) })
	middle.peak = runs[len(runs)/2].peak
	return middle
}
