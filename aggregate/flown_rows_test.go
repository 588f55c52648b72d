package aggregate_test

import (
	"strings"
	"testing"

	"bushel/aggregate"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/internal/server/servertest"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func TestRowsFromFlightsAreStoredOnceTheySuffice(t *testing.T) {
	server := servertest.Start(t)
	b, ctx := servertest.Connect(t, server), t.Context()
	servertest.Run(t, aggregate.NewWorker(servertest.Connect(t, server)).Run)
	field := Field{Name: "North", Rows: 2, LengthM: 30, SpacingM: 4, FruitPerM: 10}.Plant()
	o, err := orchard.Read(strings.NewReader(field.Outline("")))
	servertest.Must(t, err)
	servertest.Must(t, farm.SetOrchard(ctx, b, farmID, o))
	for i, side := range Sides(1, 2) {
		storeFlight(t, b, field.Fly(FlightSpec{ID: string(rune('a' + i)), Path: field.Whole(side)}))
		count, rows, visible := settledYield(t, b, schemas.TotalSubject(farmID)), 0, 0
		if side.Row == 2 {
			rows, visible = 2, field.Count(0, 30, Sides(1, 2)[:i+1]...)
		}
		plan, err := farm.Plan(ctx, b, farmID)
		servertest.Must(t, err)
		if got := len(plan.Orchard.Blocks[0].Rows); got != rows || count.Visible != visible {
			t.Errorf("after %v: %d rows and %d fruit, want %d and %d", side, got, count.Visible, rows, visible)
		}
	}
}
