package ingest

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"bushel/internal/media"
	"bushel/internal/media/nal"
	"bushel/schemas"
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
		var held *schemas.Segment // until it is known whether it is the last
		stopped := false
		emit := func(segments []*schemas.Segment) bool {
			for _, segment := range segments {
				stopped = stopped || held != nil && !yield(held, nil)
				held = segment
			}
			return !stopped
		}
		var s segmenter
		var err error
		if r.stills {
			err = readStills(r.files, &s, emit)
		} else {
			err = readVideos(r.files, &s, emit)
		}
		switch {
		case stopped:
		case s.next.GetFirstFrame() == 0:
			yield(nil, err)
		default:
			held.Last = true
			yield(held, nil)
		}
	}
}

// readVideos returns why the flight has no frames, if it has none. It stops when emit returns false.
func readVideos(paths []string, s *segmenter, emit func([]*schemas.Segment) bool) (first error) {
	for _, path := range paths {
		err := readVideo(path, s, emit)
		var gap []*schemas.Segment
		if err != nil {
			gap = append(gap, s.empty())
			gap[0].Damage = err.Error()
		}
		if first == nil {
			first = err
		}
		if !emit(gap) {
			break
		}
	}
	return first
}

// readVideo returns an error only if the file gave no frame.
func readVideo(path string, s *segmenter, emit func([]*schemas.Segment) bool) error {
	video, err := media.Open(path)
	if err != nil {
		return err
	}
	defer video.Close()
	firstFrame := s.next.GetFirstFrame()
	s.rotationDegrees = video.RotationDegrees
	f := newFeed(s, video.Codec, clock{loose: video.LooseClock}, maxVideoPixels)
	f.parser.Parse(nal.Split(video.Header))
	for err == nil {
		var p media.Picture
		if p, err = video.Read(); err != nil {
			break
		}
		units, known := nal.Split(p.Data), picture{time: p.Time, hidden: p.Hidden}
		if p.Damaged || len(units) == 0 {
			known.damage = "part of " + filepath.Base(path) + " is damaged"
		}
		var done []*schemas.Segment
		if done, err = f.push(units, known); !emit(done) {
			return nil
		}
	}
	var damage string
	if errors.Is(err, io.EOF) {
		err = errors.New("the video track holds no readable picture")
	} else {
		damage = filepath.Base(path) + ": " + err.Error()
	}
	if emit(f.end(damage)); s.next.GetFirstFrame() == firstFrame {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
