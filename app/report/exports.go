package report

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
)

func writeCSV(w io.Writer, s sheet) error {
	lines := csv.NewWriter(w)
	if err := lines.Write(s.columns); err != nil {
		return err
	}
	cells := make([]string, len(s.columns))
	for record := range s.records {
		for i, value := range record.values {
			if text, ok := value.(string); ok {
				cells[i] = inert(text)
			} else {
				cells[i] = string(appendPlain(nil, value, ""))
			}
		}
		if err := lines.Write(cells); err != nil {
			return err
		}
	}
	lines.Flush()
	return lines.Error()
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula. Where lists are split at semicolons,
// a spreadsheet starts a cell after each of those too.
func inert(text string) string {
	const formula = "=+-@"
	if !strings.ContainsAny(text, formula) {
		return text
	}
	var safe strings.Builder
	start := true
	for _, c := range text {
		if start && strings.ContainsRune(formula, c) {
			safe.WriteByte('\'')
		}
		safe.WriteRune(c)
		start = strings.ContainsRune(";\t\r\n", c) || start && (c == ' ' || c == '"')
	}
	return safe.String()
}

// appendPlain writes a value that is not text.
func appendPlain(out []byte, value any, null string) []byte {
	switch value := value.(type) {
	case int:
		return strconv.AppendInt(out, int64(value), 10)
	case float64:
		return strconv.AppendFloat(out, value, 'f', -1, 64)
	case bool:
		return strconv.AppendBool(out, value)
	}
	return append(out, null...)
}

// wound gives an outline whose outer rings run anticlockwise, and its holes clockwise, as RFC 7946 asks.
func wound(outline [][][][2]float64) orb.MultiPolygon {
	polygons := make(orb.MultiPolygon, len(outline))
	for p, polygon := range outline {
		for i, points := range polygon {
			var ring orb.Ring
			for _, point := range points {
				ring = append(ring, point)
			}
			if (ring.Orientation() == orb.CCW) != (i == 0) {
				ring.Reverse()
			}
			polygons[p] = append(polygons[p], ring)
		}
	}
	return polygons
}

// writeGeoJSON streams its features, of which there may be millions.
func writeGeoJSON(w io.Writer, s sheet) error {
	out, separator := []byte(`{"type":"FeatureCollection","features":[`), "\n"
	quoted := map[string][]byte{} // names repeat from feature to feature
	for record := range s.records {
		coordinates, err := json.Marshal(record.coordinates)
		if err != nil {
			return err
		}
		out = append(out, separator+`{"type":"Feature","geometry":{"type":"`+record.shape+`","coordinates":`...)
		out = append(append(out, coordinates...), `},"properties":{`...)
		for i, value := range record.values {
			out = append(append(append(out, '"'), s.columns[i]...), `":`...)
			if text, ok := value.(string); !ok {
				out = append(appendPlain(out, value, "null"), ',')
			} else {
				if quoted[text] == nil {
					quoted[text], _ = json.Marshal(text) // any string can be written
				}
				out = append(append(out, quoted[text]...), ',')
			}
		}
		if _, err := w.Write(append(out[:len(out)-1], "}}"...)); err != nil {
			return err
		}
		out, separator = out[:0], ",\n"
	}
	_, err := w.Write(append(out, "\n]}\n"...))
	return err
}
