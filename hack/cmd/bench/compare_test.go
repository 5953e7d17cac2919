package main

import (
	"io"
	"slices"
	"testing"
	"time"
)

func TestAlternate(t *testing.T) {
	seconds := [][]time.Duration{{12, 9, 11, 30, 10}, {2, 1, 5, 4, 3}}
	var order []int
	medians := alternate(2, repeatsFor, func(build int) measurement {
		order = append(order, build)
		took := seconds[build][0] * time.Second
		seconds[build] = seconds[build][1:]
		return measurement{took: took}
	})
	if want := []int{0, 1, 1, 0, 0, 1, 1, 0, 0, 1}; !slices.Equal(order, want) {
		t.Errorf("the builds ran in the order %v, want %v", order, want)
	}
	if want := []measurement{{took: 11 * time.Second}, {took: 3 * time.Second}}; !slices.Equal(medians, want) {
		t.Errorf("got the medians %v, want %v", medians, want)
	}
}

func TestRegressions(t *testing.T) {
	cases := map[string]struct {
		row  row
		want int
	}{
		"faster":           {row{results: []measurement{{took: 50}, {took: 100}}}, 0},
		"a tenth slower":   {row{results: []measurement{{took: 110}, {took: 100}}}, 0},
		"more than that":   {row{results: []measurement{{took: 111}, {took: 100}}}, 1},
		"only memory read": {row{results: []measurement{{took: 200}, {took: 100}}, untimed: true}, 0},
		"a peer":           {row{results: []measurement{{took: 200}}}, 0},
	}
	for name, c := range cases {
		results := &table{out: io.Discard, comparing: true}
		results.add(name, timeRatio, c.row)
		if len(results.regressions) != c.want {
			t.Errorf("%s: got the regressions %v, want %d", name, results.regressions, c.want)
		}
	}
}
