package telemetry

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"bushel/schemas"
)

// maxCueBytes bounds one cue. The longest dialect takes about 600 bytes.
const maxCueBytes = 64 << 10

func readSRT(r io.Reader) (Log, error) {
	var (
		subtitles Subtitles
		cue       strings.Builder
		timeMS    = int64(-1)
	)
	lines := bufio.NewScanner(r)
	lines.Split(scanLines)
	for lines.Scan() {
		start, _, timed := strings.Cut(lines.Text(), "-->")
		if !timed {
			if cue.Len() < maxCueBytes {
				cue.Write(lines.Bytes())
				cue.WriteByte('\n')
			}
			continue
		}
		if timeMS >= 0 {
			subtitles.Add(timeMS, cue.String())
		}
		cue.Reset()
		var ok bool
		if timeMS, ok = cueTimeMS(start); !ok {
			return Log{}, fmt.Errorf("%.40q is not a subtitle's time, such as 00:01:02,500", strings.TrimSpace(start))
		}
	}
	if err := lines.Err(); err != nil {
		return Log{}, fmt.Errorf("read subtitles: %w", err)
	}
	if timeMS >= 0 {
		subtitles.Add(timeMS, cue.String())
	}
	return subtitles.log()
}

// readASS reads SubStation Alpha subtitles, which Autel writes. Each event is a line that ends with its text.
func readASS(r io.Reader) (Log, error) {
	const startField, textField = 1, 9
	var subtitles Subtitles
	lines := bufio.NewScanner(r)
	lines.Split(scanLines)
	for lines.Scan() {
		kind, event, _ := strings.Cut(lines.Text(), ":")
		fields := strings.SplitN(event, ",", textField+1)
		if !strings.EqualFold(strings.TrimSpace(kind), "dialogue") || len(fields) <= textField {
			continue
		}
		timeMS, ok := cueTimeMS(fields[startField])
		if !ok {
			return Log{}, fmt.Errorf("%.40q is not a subtitle's time, such as 0:01:02.50", fields[startField])
		}
		subtitles.Add(timeMS, fields[textField])
	}
	if err := lines.Err(); err != nil {
		return Log{}, fmt.Errorf("read subtitles: %w", err)
	}
	return subtitles.log()
}

// scanLines splits at either line end. The empty lines that this makes of CRLF do no harm.
func scanLines(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func cueTimeMS(text string) (int64, bool) {
	parts := strings.Split(strings.TrimSpace(text), ":")
	var seconds float64
	for _, part := range parts {
		value, written := leadingNumber(part)
		if written == "" || written != part || value < 0 || value > 1e4 {
			return 0, false
		}
		seconds = 60*seconds + value
	}
	return int64(math.Round(1000 * seconds)), len(parts) == 2 || len(parts) == 3
}

// Subtitles collects the fixes in a video's cues, from a file or a subtitle track.
type Subtitles struct {
	telemetry schemas.Telemetry
	compasses []*float32 // for each fix
	garbled   string     // the first coordinate that is no number
}

// Add reads the cue that starts at timeMS. A cue without a position, or one that was cut short, adds nothing.
func (s *Subtitles) Add(timeMS int64, text string) {
	c := cue(strings.ReplaceAll(strings.ToLower(text), `\n`, "\n")) // SubStation Alpha spells its line breaks out
	place, ok := c.position()
	if !ok {
		s.garbled = cmp.Or(s.garbled, c.garbled())
		return
	}
	fix := &schemas.Fix{
		TimeMs: &timeMS, UnixMs: c.unixMS(), Latitude: place.latitude, Longitude: place.longitude,
		HeightM: c.heightM(), FocalMm: c.focalMM(),
	}
	fix.HeadingDegrees, fix.PitchDegrees = c.gimbal()
	s.telemetry.OrderAssumed = s.telemetry.OrderAssumed || place.orderAssumed && Valid(fix)
	if add(&s.telemetry, fix, place.written); Valid(fix) {
		s.compasses = append(s.compasses, c.compass())
	}
}

// Telemetry returns the fixes of all cues.
func (s *Subtitles) Telemetry() *schemas.Telemetry {
	settleHeadings(s.telemetry.Fixes, s.compasses)
	mendClocks(s.telemetry.Fixes)
	return &s.telemetry
}

func (s *Subtitles) log() (Log, error) {
	if len(s.telemetry.Fixes) == 0 && s.garbled != "" {
		return Log{}, fmt.Errorf("%.40q is not a coordinate in degrees", s.garbled)
	}
	return Log{Telemetry: s.Telemetry()}, nil
}
