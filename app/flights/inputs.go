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
	"bushel/internal/telemetry"
	"bushel/schemas"
)

// Input is one flight on disk.
type Input struct {
	Flight schemas.FlightKey
	// Named holds an upload to that ID, which otherwise is only a suggestion.
	Named bool
	// Paths is a video, the parts of a split recording in order, or a folder of stills.
	Paths []string
	// Telemetry is a log to use instead of the telemetry that lies with the video.
	Telemetry string
	Files

	err error // why its folder could not be searched
}

// Inputs makes a flight of each video, or of each on a card, named after its file. Files of the same name get -2, -3 and so on.
func Inputs(orchard string, paths []string) []Input {
	flights := card.Find(paths)
	inputs := make([]Input, len(flights))
	taken := map[string]bool{} // in lower case, since IDs name files, and some file systems ignore case
	for i, flight := range flights {
		path := flight.Paths[0]
		id := FlightID(path)
		for n := 2; taken[strings.ToLower(id)]; n++ {
			id = fmt.Sprintf("%s-%d", FlightID(path), n)
		}
		taken[strings.ToLower(id)] = true
		inputs[i] = Input{Flight: schemas.FlightKey{Orchard: orchard, ID: id}, Paths: flight.Paths, err: flight.Err}
	}
	return inputs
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
	if in.err != nil {
		return nil, in.err
	} else if len(in.Paths) == 1 {
		return recordings.Open(in.Paths[0])
	}
	return recordings.Join(in.Paths...)
}

// UseTelemetry gives inputs a log to take their telemetry from, if one is named and can be read.
func UseTelemetry(inputs []Input, path string) error {
	if path == "" {
		return nil
	}
	log, err := telemetry.ReadFile(path)
	if len(log.GetFixes()) > 0 && log.Fixes[0].TimeMs != nil && len(inputs) > 1 {
		return fmt.Errorf("%s holds the subtitles of one video, but there are %d flights", path, len(inputs))
	}
	for i := range inputs {
		inputs[i].Telemetry = path
	}
	return err
}

// SendTelemetry stores what telemetry an input has under a flight. A fault in the telemetry is returned in words, since
// the video still counts.
func (in Input) SendTelemetry(ctx context.Context, b *bus.Bus, key schemas.FlightKey) (warning string, err error) {
	t, fault := card.Telemetry(in.Paths, in.Telemetry)
	if fault != nil {
		warning = "telemetry: " + fault.Error()
	}
	return warning, farm.SendTelemetry(ctx, b, key, telemetry.Thin(t))
}
