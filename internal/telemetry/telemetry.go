// Package telemetry reads where a drone was and where it looked: from DJI subtitles, GPX tracks, Airdata logs and the
// metadata of stills.
package telemetry

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"bushel/internal/files/document"
	"bushel/schemas"
)

const (
	// MaxBytes is the size of the largest file: about eight hours of subtitles at 60 frames a second.
	MaxBytes = 1 << 30
	// thinMS is the time between the fixes that Thin keeps. GPS receivers measure five or ten times a second.
	thinMS = 200
	// sniffBytes is how much of a file's start decides its format.
	sniffBytes = 4096
)

// Log is the telemetry in one file.
type Log struct {
	*schemas.Telemetry
	// Recordings are the spans in which the camera ran, where the log says so.
	Recordings []Span
}

// Span is a time on the clock.
type Span struct{ StartUnixMS, EndUnixMS int64 }

// ReadFile reads subtitles, a GPX track, an Airdata log or a still. A file without fixes is no error.
func ReadFile(path string) (Log, error) {
	file, err := os.Open(path)
	if err != nil {
		return Log{}, err
	}
	defer file.Close()
	log, err := read(file)
	if err != nil {
		return Log{}, fmt.Errorf("%s: %w", path, err)
	}
	return log, nil
}

func read(file *os.File) (Log, error) {
	if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
		return Log{}, fmt.Errorf("larger than the limit of %d MiB for telemetry", MaxBytes>>20)
	}
	if IsStill(file.Name()) {
		return readStill(file, filepath.Ext(file.Name()))
	}
	return Read(file)
}

// Read reads subtitles, a GPX track or an Airdata log, whichever r holds.
func Read(r io.Reader) (Log, error) {
	text := bufio.NewReaderSize(document.Text(r), sniffBytes)
	start, err := text.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return Log{}, err
	}
	switch start = bytes.TrimSpace(start); {
	case len(start) == 0:
		return Log{Telemetry: &schemas.Telemetry{}}, nil
	case start[0] == '<':
		return readGPX(text)
	case bytes.Contains(start, []byte("-->")):
		return readSRT(text)
	}
	return readAirdata(text)
}

// Valid reports whether a fix is a place on Earth. A receiver without a fix reports 0,0.
func Valid(fix *schemas.Fix) bool {
	return math.Abs(fix.Latitude) <= 90 && math.Abs(fix.Longitude) <= 180 && (fix.Latitude != 0 || fix.Longitude != 0)
}

// Thin keeps five fixes a second, and the last. The fixes must be in the video's order.
func Thin(t *schemas.Telemetry) *schemas.Telemetry {
	thin := &schemas.Telemetry{OrderAssumed: t.OrderAssumed, Decimals: t.Decimals, ByClock: t.ByClock}
	for i, fix := range t.Fixes {
		if i == 0 || i == len(t.Fixes)-1 || fix.GetTimeMs()/thinMS != t.Fixes[i-1].GetTimeMs()/thinMS {
			thin.Fixes = append(thin.Fixes, fix)
		}
	}
	return thin
}

// add keeps a fix if it is one, and notes the precision of the latitude as it was written.
func add(t *schemas.Telemetry, fix *schemas.Fix, latitude string) {
	if !Valid(fix) {
		return
	}
	t.Fixes = append(t.Fixes, fix)
	if mark := strings.LastIndexAny(latitude, ".,"); mark >= 0 {
		t.Decimals = max(t.Decimals, uint32(len(latitude)-mark-1))
	}
}
