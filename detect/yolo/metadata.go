package yolo

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protojson"

	"bushel/schemas"
)

const (
	// metadataFormat is the version of the keys that train/export.py writes.
	metadataFormat = "1"
	// classKey holds the user's choice of classes.
	classKey = "fruit_classes"
	// calibrationKey holds a schemas.Calibration, as JSON.
	calibrationKey = "track_calibration"
)

// Traits is what a detector's file says of it. Sizes are diameters of fruit in the detector's pixels.
type Traits struct {
	// Threshold is the score at which misses and false detections balance on one picture.
	Threshold float64
	// Calibration says which tracks count. It is nil if the file has none.
	Calibration *schemas.Calibration
	// MinFruitPixels and MaxFruitPixels bound the sizes that it learnt.
	MinFruitPixels, MaxFruitPixels float64
}

// readTraits falls back on YOLO's usual threshold, and on scout's sizes.
func readTraits(metadata map[string]string) (Traits, error) {
	if format, ours := metadata["bushel_format"]; ours && format != metadataFormat {
		return Traits{}, fmt.Errorf("its metadata has format %.20q, and this bushel reads format %s", format, metadataFormat)
	}
	var faults []error
	number := func(key string, usual, below float64) float64 {
		text, given := metadata[key]
		if !given {
			return usual
		}
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || !(value > 0 && value < below) {
			faults = append(faults, fmt.Errorf("its metadata has %s %.20q, which must lie between 0 and %v", key, text, below))
		}
		return value
	}
	t := Traits{
		Threshold:      number("threshold", 0.25, 1),
		MinFruitPixels: number("min_fruit_pixels", 12, maxTile),
		MaxFruitPixels: number("max_fruit_pixels", 110, maxTile),
	}
	if t.MinFruitPixels > t.MaxFruitPixels {
		faults = append(faults, errors.New("its metadata has min_fruit_pixels above max_fruit_pixels"))
	}
	if text, given := metadata[calibrationKey]; given {
		var err error
		if t.Calibration, err = readCalibration(text); err != nil {
			faults = append(faults, fmt.Errorf("its metadata has a %s that cannot be used: %w", calibrationKey, err))
		}
	}
	return t, errors.Join(faults...)
}

func readCalibration(text string) (*schemas.Calibration, error) {
	c := &schemas.Calibration{}
	if err := protojson.Unmarshal([]byte(text), c); err != nil {
		return nil, err
	}
	if sum := float64(c.Bias + c.Score + c.Presence + c.Brevity + c.Smallness + c.Pixels + c.Still); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return nil, errors.New("its weights must be finite")
	}
	return c, nil
}
