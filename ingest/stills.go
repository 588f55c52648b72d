package ingest

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bep/imagemeta"
	"github.com/maruel/natural"

	"bushel/internal/telemetry"
	"bushel/schemas"
)

const (
	// Stills carry no usable times. This step is long enough that the detector looks at each of them.
	stillInterval = 200 * time.Millisecond
	maxStillBytes = 256 << 20
)

// listStills returns a folder's JPEG and PNG files in natural order, so that 2.jpg comes before 10.jpg.
func listStills(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && telemetry.IsStill(entry.Name()) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s: the folder holds no JPEG or PNG stills", folder)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return natural.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return paths, nil
}

// StillTimes returns the files of a folder of stills that become frames, by their times in the flight.
func StillTimes(folder string) (map[time.Duration]string, error) {
	paths, err := listStills(folder)
	times := map[time.Duration]string{}
	for _, path := range paths {
		if _, err := readStill(path); err == nil {
			times[time.Duration(len(times))*stillInterval] = path
		}
	}
	return times, err
}

// readStills is readVideos for stills. One that cannot be read is left out, as damage.
func readStills(paths []string, s *segmenter, emit func([]*schemas.Segment) bool) (first error) {
	var damage string
	var due time.Duration
	for _, path := range paths {
		still, err := readStill(path)
		if err != nil {
			first, damage = cmp.Or(first, err), cmp.Or(damage, err.Error())
			continue
		}
		var done []*schemas.Segment
		if still.codec != s.codec || still.rotationDegrees != s.rotationDegrees {
			done = s.flush()
			s.codec, s.rotationDegrees = still.codec, still.rotationDegrees
		}
		still.time, still.damage, damage = due, damage, ""
		due += stillInterval
		if !emit(append(done, s.push(&still.picture)...)) {
			return nil
		}
	}
	done := s.flush()
	if len(done) > 0 {
		done[len(done)-1].Damage = cmp.Or(done[len(done)-1].Damage, damage)
	}
	emit(done)
	return first
}

type still struct {
	picture
	codec           schemas.Codec
	rotationDegrees uint32
}

func readStill(path string) (*still, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxStillBytes) {
		return nil, fmt.Errorf("%s: not a regular file of at most %d MB", path, maxStillBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: not a readable JPEG or PNG (%w)", path, err)
	}
	s := &still{codec: schemas.Codec_CODEC_JPEG}
	s.Data, s.HasSets, s.Key = data, true, true
	if err := checkSize(image.Pt(config.Width, config.Height), maxStillPixels); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	container := imagemeta.JPEG
	if format == "png" {
		s.codec, container = schemas.Codec_CODEC_PNG, imagemeta.PNG
	}
	s.rotationDegrees, s.focalMM = readEXIF(data, container)
	return s, nil
}
