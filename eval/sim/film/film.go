// Package film renders a simulated flight, and records it as a drone would.
package film

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"bushel/eval/sim"
	"bushel/internal/files/mot"
	"bushel/internal/files/outfile"
	"bushel/internal/media"
)

// maxPainters is about as many as the encoder keeps up with.
const maxPainters = 8

// Files are the paths of one recording.
type Files struct {
	Video string `json:"video"`
	// Telemetry is DJI's SRT or a vehicle's GPX, Tracks the true boxes as MOTChallenge rows, and Truth a sim.Truth as JSON.
	Telemetry string `json:"telemetry"`
	Tracks    string `json:"tracks"`
	Truth     string `json:"truth"`
	// Orchard is the map as GeoJSON.
	Orchard string `json:"orchard"`
}

// Beside names a recording's files after its video.
func Beside(video string) Files {
	stem := strings.TrimSuffix(video, filepath.Ext(video))
	return Files{video, stem + ".SRT", stem + ".gt.txt", stem + ".truth.json", stem + ".geojson"}
}

// For is Beside, with the kind of telemetry that a flight has.
func For(flight sim.Flight, video string) Files {
	files := Beside(video)
	if flight.Vehicle {
		files.Telemetry = strings.TrimSuffix(files.Telemetry, ".SRT") + ".gpx"
	}
	return files
}

// Record writes a flight's files, and tells progress how many frames are done.
func Record(ctx context.Context, flight sim.Flight, files Files, progress func(frames int)) (sim.Truth, error) {
	if err := outfile.Check([]string{files.Video, files.Telemetry, files.Tracks, files.Truth, files.Orchard}, nil); err != nil {
		return sim.Truth{}, err
	}
	var truth sim.Truth
	err := outfile.Make(files.Video, func(draft string) error {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error {
			truth = flight.Truth(ctx)
			return ctx.Err()
		})
		group.Go(func() error { return shoot(ctx, flight, draft, progress) })
		return group.Wait()
	})
	if err != nil {
		return truth, err
	}
	return truth, describe(flight, truth, files)
}

func shoot(ctx context.Context, flight sim.Flight, video string, progress func(int)) error {
	encoder, err := media.NewEncoder(video, image.Pt(flight.Width, flight.Height), flight.FPS)
	if err != nil {
		return err
	}
	defer encoder.Close()
	painters := make([]Painter, min(runtime.GOMAXPROCS(0), maxPainters))
	for first := 0; first < flight.Frames() && ctx.Err() == nil; first += len(painters) {
		pictures := make([][]byte, min(len(painters), flight.Frames()-first))
		var painting sync.WaitGroup
		for i := range pictures {
			painting.Go(func() { pictures[i] = painters[i].Paint(flight, first+i) })
		}
		painting.Wait()
		for i, rgb := range pictures {
			if err := encoder.Write(rgb, flight.TimeMS(first+i)); err != nil {
				return err
			}
		}
		progress(first + len(pictures))
	}
	return errors.Join(ctx.Err(), encoder.Finish())
}

func describe(flight sim.Flight, truth sim.Truth, files Files) error {
	write := func(path string, text []byte) error {
		return outfile.Write(path, func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		})
	}
	telemetry := flight.SRT
	if flight.Vehicle {
		telemetry = flight.GPX
	}
	orchard, err := flight.Orchard.GeoJSON()
	return errors.Join(err, write(files.Orchard, orchard), write(files.Telemetry, []byte(telemetry())),
		outfile.Write(files.Tracks, func(w io.Writer) error { return mot.Write(w, truth.Observations) }),
		outfile.Write(files.Truth, func(w io.Writer) error { return json.NewEncoder(w).Encode(truth) }),
	)
}
