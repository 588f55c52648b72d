package flights

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"

	"bushel/app/annotate"
	"bushel/app/progress"
	"bushel/internal/bus"
	"bushel/internal/files/mot"
	"bushel/internal/files/outfile"
	"bushel/internal/media"
	"bushel/internal/store"
	"bushel/schemas"
	"bushel/track/tracker"
)

// observationsOf gives the boxes of the fruit that a run has counted so far, and of its windfalls.
func observationsOf(ctx context.Context, b *bus.Bus, run schemas.RunKey) (annotate.Observations, error) {
	var counted tracker.Counted
	for tally, err := range store.Tallies(ctx, b, run, 0) {
		if err != nil {
			return annotate.Observations{}, err
		}
		tracks, err := store.Get[schemas.Tracks](ctx, b, run.TracksSubject(tally.Segment))
		if tracks == nil {
			return annotate.Observations{}, cmp.Or(err, fmt.Errorf("the tracks of segment %d are missing", tally.Segment))
		}
		counted.Add(tracks, tally)
	}
	return annotate.Observations{Counted: counted.Observations(), Windfalls: counted.Windfalls()}, nil
}

// Files names what to write of a run. An empty path is left out.
type Files struct {
	// Tracks takes MOTChallenge rows of the counted fruit. Annotated takes the video with boxes, identities and running
	// counts, of the windfalls too.
	Tracks    string `json:"tracks,omitempty"`
	Annotated string `json:"annotated,omitempty"`
}

// Write writes a run's files. The video is read only to annotate it.
func (f Files) Write(ctx context.Context, b *bus.Bus, run schemas.RunKey, video iter.Seq2[*schemas.Segment, error], drawing *progress.Task) error {
	if f == (Files{}) {
		return nil
	}
	observations, err := observationsOf(ctx, b, run)
	if err == nil && f.Tracks != "" {
		err = outfile.Write(f.Tracks, func(w io.Writer) error { return mot.Write(w, observations.Counted) })
	}
	if err == nil && f.Annotated != "" {
		err = annotate.Write(ctx, f.Annotated, video, observations, func(frames int) { drawing.Set(frames, 0) })
	}
	return err
}

// Export says what to write of an archived flight.
type Export struct {
	// Run is the run whose fruit is written; 0 for the current one.
	Run int `json:"run"`
	// Video takes the archived video as MP4, without re-encoding.
	Video string `json:"video,omitempty"`
	Files
}

// Write writes the files, as far as the flight has been archived and counted.
func (e *Export) Write(ctx context.Context, b *bus.Bus, flight *schemas.Flight, bar *progress.Bar) error {
	if e.Run = cmp.Or(e.Run, flight.Current); e.Run < 1 || e.Run > len(flight.Runs) {
		return noRun(flight, e.Run)
	}
	if err := outfile.Check([]string{e.Video, e.Tracks, e.Annotated}, nil); err != nil {
		return err
	}
	frames, err := archivedFrames(ctx, b, flight.FlightKey)
	if err != nil && e.Video+e.Annotated != "" {
		return err
	}
	if e.Video != "" {
		if err := media.Export(ctx, e.Video, store.Segments(ctx, b, flight.FlightKey)); err != nil {
			return err
		}
	}
	return e.Files.Write(ctx, b, schemas.RunKey{Flight: flight.FlightKey, Number: e.Run}, store.Segments(ctx, b, flight.FlightKey), bar.Add(frames))
}
