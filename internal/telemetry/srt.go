package telemetry

import (
	"bufio"
	"bytes"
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
	return Log{Telemetry: subtitles.Telemetry()}, nil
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

// Subtitles collects the fixes in a video's cues, from an .SRT file or a subtitle track.
type Subtitles struct{ telemetry schemas.Telemetry }

// Add reads the cue that starts at timeMS. A cue without a position, or one that was cut short, adds nothing.
func (s *Subtitles) Add(timeMS int64, text string) {
	c := cue(strings.ToLower(text))
	place, ok := c.position()
	if !ok {
		return
	}
	fix := &schemas.Fix{
		TimeMs: &timeMS, UnixMs: c.unixMS(), Latitude: place.latitude, Longitude: place.longitude,
		HeightM: c.heightM(), FocalMm: c.focalMM(),
	}
	fix.HeadingDegrees, fix.PitchDegrees = c.gimbal()
	s.telemetry.OrderAssumed = s.telemetry.OrderAssumed || place.orderAssumed && Valid(fix)
	add(&s.telemetry, fix, place.written)
}

// Telemetry returns the fixes so far.
func (s *Subtitles) Telemetry() *schemas.Telemetry { return &s.telemetry }
