package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"bushel/ingest"
	"bushel/internal/bus"
	"bushel/internal/progress"
	"bushel/schemas"
)

// Uploaded says where a recording went or, in Error, why it did not.
type Uploaded struct {
	schemas.FlightKey
	File   string `json:"file"`
	Frames uint32 `json:"frames"`
	// Known says that the archive held the whole recording already.
	Known bool `json:"known"`
	// Count is there if the upload waited for it.
	Count *uint32 `json:"count,omitempty"`
	Error string  `json:"error,omitempty"`
	// Warning says what is wrong with its telemetry.
	Warning string `json:"warning,omitempty"`
}

// Upload archives a recording, or the part of it that an earlier upload did not. Named holds it to its flight's ID,
// which otherwise is only a suggestion.
func Upload(ctx context.Context, b *bus.Bus, input Input, named bool, bar *progress.Bar) Uploaded {
	result := Uploaded{FlightKey: input.Flight, File: input.Paths[0]}
	recording, err := input.open()
	if err != nil {
		result.Error = err.Error()
		return result
	}
	defer recording.Close()
	upload := ingest.Upload{Recording: recording, Name: filepath.Base(result.File), Flight: input.Flight, Named: named}
	if err := result.send(ctx, b, input, upload, bar.Add(recording.Frames())); err != nil {
		result.Error = fmt.Sprintf("upload %s: %v", result.File, err)
	}
	return result
}

func (u *Uploaded) send(ctx context.Context, b *bus.Bus, input Input, upload ingest.Upload, task *progress.Task) (err error) {
	defer task.Finish()
	if u.FlightKey, err = upload.Claim(ctx, b); err != nil {
		return err
	}
	if u.Warning, err = input.sendTelemetry(ctx, b, u.FlightKey); err != nil {
		return err
	}
	stored, err := b.LastOutline(ctx, u.FlightKey)
	if u.Known = stored.GetLast(); u.Known || err != nil {
		u.Frames = stored.GetFirstFrame() + stored.GetFrames()
		return err
	}
	err = ingest.Send(ctx, b, u.FlightKey, upload.Recording.Segments(), func(segment *schemas.Segment) error {
		u.Frames = segment.FirstFrame + segment.Frames
		task.Set(int(u.Frames), 0)
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w; the same command goes on from here", err)
	}
	return nil
}

// Uploads are the results of one command.
type Uploads []Uploaded

// Wait fills in the counts, once the pipeline has them.
func (uploads Uploads) Wait(ctx context.Context, b *bus.Bus) error {
	for i := range uploads {
		if u := &uploads[i]; u.Error == "" {
			count, err := bus.Await(ctx, b, u.CountSubject(), func(c *schemas.FlightCount) bool { return c.State.Settled() })
			if err != nil {
				return err
			}
			u.Count, u.Error = &count.Count, count.Error
		}
	}
	return nil
}

// Err joins the uploads' errors.
func (uploads Uploads) Err() (err error) {
	for _, u := range uploads {
		if u.Error != "" {
			err = errors.Join(err, errors.New(u.Error))
		}
	}
	return err
}

// String gives a line for each recording that is in the archive.
func (uploads Uploads) String() string {
	var text strings.Builder
	for _, u := range uploads {
		if u.Error != "" {
			continue
		}
		verb := "is stored"
		if u.Known {
			verb = "was already stored"
		}
		fmt.Fprintf(&text, "%s %s as flight %s: %d frames", u.File, verb, u.ID, u.Frames)
		if u.Count != nil {
			fmt.Fprintf(&text, ", %d apples", *u.Count)
		}
		if u.Warning != "" {
			text.WriteString("; " + u.Warning)
		}
		text.WriteString("\n")
	}
	return text.String()
}
