package recordings

import (
	"bytes"
	"fmt"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bep/imagemeta"
	"github.com/maruel/natural"

	"bushel/ingest/segmenter"
	"bushel/internal/telemetry"
	"bushel/schemas"
)

const maxStillBytes = 256 << 20

// CompareNames is the order in which a camera wrote its files: 2.jpg comes before 10.jpg, in any case.
func CompareNames(a, b string) int { return natural.Compare(strings.ToLower(a), strings.ToLower(b)) }

// listStills returns a folder's JPEG and PNG files in order.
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
	slices.SortStableFunc(paths, CompareNames)
	return paths, nil
}

// Stills returns the files of a folder that become frames, in order. They are segmenter.StillInterval apart.
func Stills(folder string) ([]string, error) {
	paths, err := listStills(folder)
	return slices.DeleteFunc(paths, func(path string) bool {
		_, err := readStill(path)
		return err != nil
	}), err
}

// pushStill leaves out a still that cannot be read, as damage.
func pushStill(s *segmenter.Segmenter, path string) error {
	still, err := readStill(path)
	if err != nil {
		s.Damaged(err.Error())
		return err
	}
	s.PushStill(still.Format, &still.Picture)
	return nil
}

type still struct {
	segmenter.Format
	segmenter.Picture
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
	if err := segmenter.CheckSize(image.Pt(config.Width, config.Height), maxStillPixels); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s, container := &still{}, imagemeta.JPEG
	s.Data, s.Codec = data, schemas.Codec_CODEC_JPEG
	if format == "png" {
		s.Codec, container = schemas.Codec_CODEC_PNG, imagemeta.PNG
	}
	s.RotationDegrees, s.FocalMM = readEXIF(data, container)
	return s, nil
}
