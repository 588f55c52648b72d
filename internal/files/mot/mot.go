// Package mot reads and writes MOTChallenge files: frame, identity, left, top, width, height, confidence.
// Frames and pixels count from 1 in a file and from 0 in memory.
package mot

import (
	"bufio"
	"io"
	"math"
	"strconv"

	"bushel/internal/files/document"
	"bushel/internal/files/table"
	"bushel/schemas"
)

// NoIdentity is the Fruit of a row whose identity is -1, as in a file of detections.
const NoIdentity = math.MaxUint32

const (
	boxColumns = 6
	// maxPixels is far outside any picture, and leaves a box's area finite in 32 bits.
	maxPixels = 1e7
)

// Read returns a file's rows in its own order. Score is the confidence, or 1 where that is missing or -1.
func Read(path string) ([]*schemas.Observation, error) { return document.ReadFile(path, parse) }

func parse(r io.Reader) ([]*schemas.Observation, error) {
	var observations []*schemas.Observation
	for row, err := range table.Numeric(r, "frame", "frame_id") {
		if err != nil {
			return nil, err
		}
		observation, err := parseRow(row)
		if err != nil {
			return nil, err
		}
		observations = append(observations, observation)
	}
	return observations, nil
}

func parseRow(row table.Row) (*schemas.Observation, error) {
	if row.Width() < boxColumns {
		return nil, row.Errorf("needs %d columns (frame, identity, left, top, width, height), but has %d", boxColumns, row.Width())
	}
	v := [boxColumns + 1]float64{boxColumns: 1}
	filled := v[:]
	if row.Text(boxColumns) == "" {
		filled = v[:boxColumns]
	}
	if err := row.Numbers(filled); err != nil {
		return nil, err
	}
	frame, identity, left, top, width, height, score := v[0], v[1], v[2], v[3], v[4], v[5], v[6]
	switch {
	case !wholeWithin(frame, 1, math.MaxInt32):
		return nil, row.Errorf("frame %s is not a whole number from 1 to %d", row.Text(0), math.MaxInt32)
	case !wholeWithin(identity, -1, NoIdentity-1):
		return nil, row.Errorf("identity %s is not a whole number from -1 to %d", row.Text(1), uint32(NoIdentity-1))
	case width < 0 || height < 0:
		return nil, row.Errorf("the box has a negative size, %g by %g", width, height)
	case max(math.Abs(left), math.Abs(top), width, height, math.Abs(score)) > maxPixels:
		return nil, row.Errorf("a value is beyond the limit of %.0f", maxPixels)
	}
	if identity == -1 {
		identity = NoIdentity
	}
	if score == -1 {
		score = 1
	}
	return &schemas.Observation{
		Frame: uint32(frame) - 1,
		Fruit: uint32(identity),
		Box:   &schemas.Box{Left: float32(left - 1), Top: float32(top - 1), Width: float32(width), Height: float32(height)},
		Score: float32(score),
	}, nil
}

func wholeWithin(value, least, most float64) bool {
	return value == math.Trunc(value) && value >= least && value <= most
}

// Write writes the observations in the order given, with boxes to a hundredth of a pixel.
func Write(w io.Writer, observations []*schemas.Observation) error {
	out := bufio.NewWriter(w)
	for _, s := range observations {
		identity := int64(s.Fruit)
		if s.Fruit == NoIdentity {
			identity = -1
		}
		line := strconv.AppendInt(out.AvailableBuffer(), int64(s.Frame)+1, 10)
		line = strconv.AppendInt(append(line, ','), identity, 10)
		for _, pixels := range [...]float64{float64(s.Box.GetLeft()) + 1, float64(s.Box.GetTop()) + 1, float64(s.Box.GetWidth()), float64(s.Box.GetHeight())} {
			line = strconv.AppendFloat(append(line, ','), pixels, 'f', 2, 64)
		}
		line = strconv.AppendFloat(append(line, ','), float64(s.Score), 'f', 3, 32)
		if _, err := out.Write(append(line, ",-1,-1,-1\n"...)); err != nil {
			return err
		}
	}
	return out.Flush()
}
