package yolo

import (
	"testing"

	"bushel/schemas"
)

func TestOnlyBoxesThatVoteMoveTheBest(t *testing.T) {
	best, voting, astray, neighbour := candidate{0, 0, 20, 20, 0.75}, candidate{4, 0, 24, 20, 0.25}, candidate{0, 6, 20, 26, 0.5}, candidate{15, 0, 35, 20, 0.5}
	want := []*schemas.Detection{{Box: &schemas.Box{Left: 1, Width: 20, Height: 20}, Score: 0.75}, {Box: neighbour.box(), Score: 0.5}}
	if got := suppress([]candidate{voting, astray, neighbour, best}); !same(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
