package schemas

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"
)

func TestAnIDCannotWidenASubjectOrEscapeAFolder(t *testing.T) {
	for _, id := range []string{"", "a.b", "*", ">", "a b", "a\nb", "..", "a/b", `a\b`, "a\x00", "\xff", strings.Repeat("a", 65)} {
		if CheckID("a flight", id) == nil {
			t.Errorf("%q passed", id)
		}
	}
}

func TestAnyNameGivesAValidID(t *testing.T) {
	for name, want := range map[string]string{"DJI_0001": "DJI_0001", "Äpfel Reihe 3.1": "Äpfel-Reihe-3-1", "果园": "果园", "...": "flight"} {
		if got := IDFrom(name); got != want {
			t.Errorf("%q gave %q, want %q", name, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		if err := CheckID("a flight", IDFrom(rapid.String().Draw(t, "name"))+"-0123456789abcde"); err != nil {
			t.Fatal(err)
		}
	})
}

func TestThePublicSubject(t *testing.T) {
	subject := FlightKey{Orchard: "north", ID: "row3"}.CountSubject()
	if subject != "bushel.counts.north.flight.row3" || StreamOf(subject) != StreamCounts {
		t.Errorf("got %s in %s", subject, StreamOf(subject))
	}
}

func TestFlightCountsFollowTheirSchema(t *testing.T) {
	var document map[string]any
	if err := json.Unmarshal([]byte(FlightCountSchema), &document); err != nil {
		t.Fatal(err)
	}
	document["additionalProperties"] = false // so that a key without a description fails here
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("count.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("count.json")
	full := Counted{Gaps: []Missing{{1, 2, "damage"}}, Warnings: []string{"blurred"}, Error: "cause", Arrived: time.Now()}
	for _, state := range []State{StateLive, StateCounting, StateDone, StateFailed, StateWithdrawn} {
		for _, counted := range []Counted{{}, full} {
			data, _ := json.Marshal(FlightCount{Run: 1, Version: 1, State: state, Counted: counted})
			var value any
			if err := json.Unmarshal(data, &value); err != nil {
				t.Fatal(err)
			}
			if err := schema.Validate(value); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestWhichRunBecomesCurrent(t *testing.T) {
	flight := NewFlight(FlightKey{}, "", PriorityUpload, time.Time{})
	flight.Runs = append(flight.Runs, Run{State: StateCounting}, Run{State: StateCounting, Trial: true}, Run{State: StateCounting})
	flight.Fail(4, "cause")
	for _, number := range []int{2, 1, 3, 4} {
		if flight.Finish(number, &Tally{Count: 7}); flight.Current != 2 {
			t.Errorf("run %d is current after run %d finished", flight.Current, number)
		}
	}
}

func TestARestartKeepsARunsPlaceAmongTheOthers(t *testing.T) {
	flight := NewFlight(FlightKey{}, "", PriorityLive, time.Time{})
	flight.Runs = append(flight.Runs, Run{Number: 2, State: StateCounting}, Run{Number: 3, State: StateCounting, Trial: true})
	for _, number := range []int{1, 1, 3, 4} { // the second is a repeat, as after a crash
		flight.Restart(number, &Tally{Count: 9}, &Settings{}, time.Time{})
	}
	first, trial := flight.Successor(1), flight.Successor(3)
	if len(flight.Runs) != 6 || flight.Current != 6 || first.Number != 6 || first.Priority != PriorityLive || trial.Number != 5 || !trial.Trial {
		t.Fatalf("got %+v", flight)
	}
	if old := flight.Run(1); old.State != StateFailed || old.Count != 9 || !strings.Contains(old.Error, "run 4") {
		t.Errorf("the interrupted run is %+v", old)
	}
	for _, number := range []int{2, 6, 5} {
		if flight.Finish(number, &Tally{}); flight.Current != 2 {
			t.Errorf("run %d is current after run %d finished, not the replay that was asked for last", flight.Current, number)
		}
	}
}

func TestAFlightOfFormat1IsReadButNotWritten(t *testing.T) {
	var flight, again Flight
	if err := json.Unmarshal([]byte(`{"id":"f","current":2,"runs":[{"run":1},{"run":2}]}`), &flight); err != nil {
		t.Fatal(err)
	}
	data, _ := json.Marshal(flight)
	if err := json.Unmarshal(data, &again); err != nil || again.ID != "f" || again.Current != 2 || len(again.Runs) != 2 {
		t.Errorf("got %+v, %v", again, err)
	}
	if json.Unmarshal(data, &struct{ Current int }{}) == nil {
		t.Errorf("a worker of format 1 can read %s", data)
	}
}
