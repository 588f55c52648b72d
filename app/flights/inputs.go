package flights

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"bushel/ingest/card"
	"bushel/ingest/recordings"
	"bushel/internal/bus"
	"bushel/internal/files/outfile"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// Input is one flight on disk.
type Input struct {
	Flight schemas.FlightKey
	// Named holds an upload to that ID, which otherwise is only a suggestion.
	Named bool
	// Paths is a video, the parts of a split recording in order, or a folder of stills.
	Paths []string
	Files

	found card.Found
}

// Inputs is Search without options, for those who need not know what is left out.
func Inputs(orchard string, paths []string) []Input {
	inputs, _, _ := Search(orchard, paths, card.Options{}) // only a named log can fail
	return inputs
}

// Search makes a flight of each video, or of each on a card, named after its file. Files of the same name get -2, -3 and so on.
func Search(orchard string, paths []string, options card.Options) ([]Input, []card.LeftOut, error) {
	c := card.Find(paths)
	if err := c.ReadTelemetry(options); err != nil {
		return nil, nil, err
	}
	inputs := make([]Input, len(c.Flights))
	taken := map[string]bool{} // in lower case, since IDs name files, and some file systems ignore case
	for i, flight := range c.Flights {
		path := flight.Paths[0]
		id := FlightID(path)
		for n := 2; taken[strings.ToLower(id)]; n++ {
			id = fmt.Sprintf("%s-%d", FlightID(path), n)
		}
		taken[strings.ToLower(id)] = true
		inputs[i] = Input{Flight: schemas.FlightKey{Orchard: orchard, ID: id}, Paths: flight.Paths, found: flight}
	}
	return inputs, c.LeftOut, nil
}

// FlightID names a flight after its file or folder.
func FlightID(path string) string {
	name := filepath.Base(path)
	return schemas.IDFrom(strings.TrimSuffix(name, filepath.Ext(name)))
}

// PlanOutputs gives each input its files of tracks and annotated video, where the user named a file or a folder for
// them. It refuses any that cannot be written, or that would replace an input or another file that is read.
func PlanOutputs(inputs []Input, tracks, annotated string, alsoRead ...string) error {
	var outputs []string
	for i := range inputs {
		in := &inputs[i]
		in.Tracks = outfile.For(tracks, in.Flight.ID, ".txt", len(inputs))
		in.Annotated = outfile.For(annotated, in.Flight.ID, "-annotated.mp4", len(inputs))
		outputs, alsoRead = append(outputs, in.Tracks, in.Annotated), append(alsoRead, in.Paths...)
	}
	return outfile.Check(outputs, alsoRead)
}

func (in Input) Open() (*recordings.Recording, error) {
	if in.found.Err != nil {
		return nil, in.found.Err
	} else if len(in.Paths) == 1 {
		return recordings.Open(in.Paths[0])
	}
	return recordings.Join(in.Paths...)
}

// SendTelemetry stores what telemetry an input has under a flight. A fault in the telemetry is returned in words, since
// the video still counts.
func (in Input) SendTelemetry(ctx context.Context, b *bus.Bus, key schemas.FlightKey) (warning string, err error) {
	if in.found.Fault != nil {
		warning = "telemetry: " + in.found.Fault.Error()
	}
	return warning, farm.SendTelemetry(ctx, b, key, in.found.Telemetry)
}
