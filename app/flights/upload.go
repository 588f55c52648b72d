package flights

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"bushel/app/progress"
	"bushel/ingest"
	"bushel/ingest/recordings"
	"bushel/internal/bus"
	"bushel/schemas"
)

// Uploaded says where a recording went or, in Error, why it did not.
type Uploaded struct {
	schemas.FlightKey
	File   string `json:"file"`
	Frames uint32 `json:"frames"`
	// Known says that the archive held the whole recording already.
	Known bool `json:"known"`
	// Count and Windfalls are there if the upload waited for them.
	Count     *uint32 `json:"count,omitempty"`
	Windfalls *uint32 `json:"windfalls,omitempty"`
	// Partial says that video is damaged or missing.
	Partial bool   `json:"partial,omitempty"`
	Error   string `json:"error,omitempty"`
	// Warning says what is wrong with its video, its telemetry or its count.
	Warning string `json:"warning,omitempty"`
}

// Uploads are the results of one command.
type Uploads []Uploaded

// Upload archives recordings in turn, or the parts of them that an earlier upload did not, until the context ends.
func Upload(ctx context.Context, b *bus.Bus, inputs []Input, bar *progress.Bar) Uploads {
	uploads := make(Uploads, len(inputs))
	var sends []func()
	for i, input := range inputs {
		u := &uploads[i]
		u.FlightKey, u.File = input.Flight, input.Paths[0]
		recording, err := input.Open()
		if err != nil {
			u.Error = err.Error()
			continue
		}
		// Every recording joins the bar before the first is sent. Each is read twice: to know it, and to send it.
		reading, sending := bar.Add(recording.Frames()), bar.Add(recording.Frames())
		sends = append(sends, func() {
			defer reading.Finish()
			defer sending.Finish()
			if err := u.send(ctx, b, input, recording, reading, sending); err != nil {
				u.Error = fmt.Sprintf("upload %s: %v", u.File, err)
			}
		})
	}
	for _, send := range sends {
		send()
	}
	return uploads
}

func (u *Uploaded) send(ctx context.Context, b *bus.Bus, input Input, recording *recordings.Recording, reading, sending *progress.Task) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	upload := ingest.Upload{
		Recording: recording, Name: filepath.Base(u.File), Flight: input.Flight, Named: input.Named,
		Progress: func(frames int) { reading.Set(frames, 0) },
	}
	if u.FlightKey, err = upload.Claim(ctx, b); err != nil {
		return err
	}
	if u.Warning, err = input.SendTelemetry(ctx, b, u.FlightKey); err != nil {
		return err
	}
	stored, err := lastArchived(ctx, b, u.FlightKey)
	if err != nil {
		return err
	}
	if u.Known = stored.GetLast(); u.Known {
		u.Frames = stored.FirstFrame + stored.Frames
		u.noteDamage(stored.Damage)
		return nil
	}
	err = ingest.Send(ctx, b, u.FlightKey, recording.Segments(), func(segment *schemas.Segment) error {
		u.Frames = segment.FirstFrame + segment.Frames
		u.noteDamage(segment.Damage)
		sending.Set(int(u.Frames), 0)
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w; the same command goes on from here", err)
	}
	return nil
}

// noteDamage tells the first cause, if there is one, before the user wipes the card.
func (u *Uploaded) noteDamage(cause string) {
	if cause != "" && !u.Partial {
		u.Partial = true
		u.warn("partial: " + cause)
	}
}

func (u *Uploaded) warn(warning string) {
	u.Warning = strings.TrimPrefix(u.Warning+"; "+warning, "; ")
}

// Wait fills in the counts, once the pipeline has them.
func (uploads Uploads) Wait(ctx context.Context, b *bus.Bus, bar *progress.Bar) error {
	tasks := make([]*progress.Task, len(uploads))
	for i, u := range uploads {
		if u.Error == "" {
			tasks[i] = bar.Add(int(u.Frames))
		}
	}
	for i, task := range tasks {
		if task == nil {
			continue
		}
		count, err := AwaitCount(ctx, b, uploads[i].FlightKey, task)
		if err != nil {
			return err
		}
		uploads[i].noteCount(count)
	}
	return nil
}

func (u *Uploaded) noteCount(count *schemas.FlightCount) {
	if u.Count, u.Windfalls = &count.Count, &count.Windfalls; count.Error != "" {
		u.Error = fmt.Sprintf("count %s: %s", u.File, count.Error)
	}
	for _, gap := range count.Gaps {
		u.noteDamage(gap.Cause)
	}
	for _, warning := range count.Warnings {
		u.warn(warning)
	}
}

func (uploads Uploads) Err() (err error) {
	for _, u := range uploads {
		if u.Error != "" {
			err = errors.Join(err, errors.New(u.Error))
		}
	}
	return err
}
