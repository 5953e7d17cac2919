package ship

import "testing"

func TestAContainersLastMoveOutlastsTheHistorysLimit(t *testing.T) {
	var runs []record
	for range maxRuns + 2 {
		runs = append(runs, record{Moves: []recordedMove{{Container: "sidecar"}}})
	}
	runs = append(runs,
		record{Moves: []recordedMove{{Container: "db", To: "last"}}},
		record{Moves: []recordedMove{{Container: "db", To: "earlier"}}})
	kept := trim(runs)
	if len(kept) != maxRuns+1 || kept[maxRuns].Moves[0].To != "last" {
		t.Errorf("kept %+v", kept)
	}
}
