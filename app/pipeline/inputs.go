package pipeline

import (
	"fmt"
	"path/filepath"
	"strings"

	"bushel/ingest"
	"bushel/ingest/card"
	"bushel/internal/files/outfile"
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
	flights := card.Flights(paths)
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

func (in Input) open() (*ingest.Recording, error) {
	if in.err != nil {
		return nil, in.err
	} else if len(in.Paths) == 1 {
		return ingest.Open(in.Paths[0])
	}
	return ingest.Join(in.Paths...)
}
