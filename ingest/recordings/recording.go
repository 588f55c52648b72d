// Package recordings reads a flight on disk, whether videos or a folder of stills, as segments.
package recordings

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"bushel/ingest/segmenter"
	"bushel/internal/media"
	"bushel/internal/media/nal"
	"bushel/schemas"
)

// The largest frame accepted from a file. Decoding one takes several copies of 3 bytes a pixel.
const (
	maxVideoPixels = 8192 * 4352 // 8K, the most that the levels of H.264 and H.265 allow
	maxStillPixels = 128_000_000 // above the 100 megapixels of the largest drone cameras
)

// Recording is one flight on disk: a video, several videos that follow one another, or a folder of stills.
type Recording struct {
	files  []string
	stills bool
	frames int
}

// Open checks a video or a folder of stills. Its errors name the file and the cause.
func Open(path string) (*Recording, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		files, err := listStills(path)
		if err != nil {
			return nil, err
		}
		return &Recording{files: files, stills: true, frames: len(files)}, nil
	}
	return Join(path)
}

// Join opens videos as one flight, each starting where the one before ends, as when a camera splits a recording at 4 GB.
// A part that cannot be read becomes a gap in the flight; Join fails only if none can.
func Join(paths ...string) (*Recording, error) {
	if len(paths) == 0 {
		return nil, errors.New("no video was named")
	}
	r := &Recording{files: paths}
	var failures []error
	for _, path := range paths {
		video, err := media.Open(path)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		r.frames += video.Frames()
		video.Close()
	}
	if len(failures) == len(paths) {
		return nil, errors.Join(failures...)
	}
	return r, nil
}

// Frames estimates the number of frames, for a progress bar. It is 0 if the files do not say.
func (r *Recording) Frames() int { return r.frames }

// Segments reads the flight from its start, each time it is ranged over. It ends with a segment marked last or, if no
// picture can be read at all, with an error. Damage after the first picture is reported in the segments.
func (r *Recording) Segments() iter.Seq2[*schemas.Segment, error] {
	return func(yield func(*schemas.Segment, error) bool) {
		var s segmenter.Segmenter
		var held *schemas.Segment // until it is known whether it is the last
		wanted := true
		drain := func() bool {
			for _, segment := range s.Take() {
				wanted = wanted && (held == nil || yield(held, nil))
				held = segment
			}
			return wanted
		}
		var failure error
		for _, path := range r.files {
			var err error
			if r.stills {
				err = pushStill(&s, path)
			} else if err = pushVideo(&s, path, drain); err != nil {
				s.Gap(err.Error())
			}
			if failure = cmp.Or(failure, err); !drain() {
				return
			}
		}
		if s.End(""); !drain() {
			return
		}
		if s.Frames() == 0 {
			yield(nil, failure)
			return
		}
		held.Last = true
		yield(held, nil)
	}
}

// pushVideo returns an error only if the file gave no frame. It calls drain after each packet, and stops if that is false.
func pushVideo(s *segmenter.Segmenter, path string, drain func() bool) error {
	video, err := media.Open(path)
	if err != nil {
		return err
	}
	defer video.Close()
	firstFrame := s.Frames()
	s.Start(segmenter.Format{
		Codec: video.Codec, RotationDegrees: video.RotationDegrees, ParameterSets: nal.Split(video.Header),
		LooseClock: video.LooseClock, MaxPixels: maxVideoPixels,
	})
	for err == nil {
		var p media.Picture
		if p, err = video.Read(); err != nil {
			break
		}
		units := nal.Split(p.Data)
		if p.Damaged || len(units) == 0 {
			s.Damaged("part of " + filepath.Base(path) + " is damaged")
		}
		if _, err = s.Push(units, segmenter.Picture{Time: p.Time, Hidden: p.Hidden}); !drain() {
			return nil
		}
	}
	var damage string
	if errors.Is(err, io.EOF) {
		err = errors.New("the video track holds no readable picture")
	} else {
		damage = filepath.Base(path) + ": " + err.Error()
	}
	if s.End(damage); s.Frames() == firstFrame {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
