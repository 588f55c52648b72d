package vision

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"

	"bushel/schemas"
)

const (
	// metadataFormat is the version of the keys that train/export.py writes.
	metadataFormat = "1"
	// classKey holds the user's choice of classes.
	classKey = "fruit_classes"
	// calibrationKey holds a schemas.Calibration, as JSON.
	calibrationKey = "track_calibration"
	// maxModelBytes is twice the largest YOLO.
	maxModelBytes = 1 << 30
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

func (n *network) metadata() (map[string]string, error) {
	stored, err := n.session.GetModelMetadata()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stored.Destroy() }()
	keys, err := stored.GetCustomMetadataMapKeys()
	if err != nil {
		return nil, err
	}
	metadata := map[string]string{}
	for _, key := range keys {
		if metadata[key], _, err = stored.LookupCustomMetadataMap(key); err != nil {
			return nil, err
		}
	}
	return metadata, nil
}

// ModelFile names a detector. The zero value is the shipped one.
type ModelFile struct {
	Path string
	// Classes are the model's classes that are fruit: names or numbers between commas, or "all". Empty finds the apples.
	Classes string
}

// ReadModel returns a detector's bytes. The choice of classes goes into their metadata, so that one hash pins both.
func (r *Runtime) ReadModel(file ModelFile) ([]byte, error) {
	if file.Path == "" {
		if file.Classes != "" {
			return nil, errors.New("--class chooses among the classes of a --model, and the shipped detector has only one")
		}
		return r.DefaultModel(), nil
	}
	if info, err := os.Stat(file.Path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxModelBytes) {
		return nil, fmt.Errorf("%s is not one ONNX file of at most %d MB", file.Path, maxModelBytes>>20)
	}
	onnx, err := os.ReadFile(file.Path)
	if err != nil || file.Classes == "" {
		return onnx, err
	}
	return withMetadata(onnx, classKey, file.Classes), nil
}

// withMetadata sets a key. Protobuf merges what is appended to a message, and the last entry for a key wins.
func withMetadata(onnx []byte, key, value string) []byte {
	const metadataProps = 14 // of ModelProto
	entry := protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), key)
	entry = protowire.AppendString(protowire.AppendTag(entry, 2, protowire.BytesType), value)
	return protowire.AppendBytes(protowire.AppendTag(onnx, metadataProps, protowire.BytesType), entry)
}
