// Package telemetry reads where a drone was and where it looked: from subtitles, a video's own track, flight logs, GPX
// tracks and the metadata of stills.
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
	"bushel/internal/files/table"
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

// ErrNotTelemetry is the error for a file in none of the formats.
var ErrNotTelemetry = errors.New("not telemetry: expected subtitles, GPX, a PX4 or ArduPilot log, or a table with latitude and longitude columns")

// Log is the telemetry in one file.
type Log struct {
	*schemas.Telemetry
	// Recordings are the spans in which the camera ran, where the log says so.
	Recordings []Span
}

// Span is a time on the clock.
type Span struct{ StartUnixMS, EndUnixMS int64 }

// ReadFile reads subtitles, a flight log, a GPX track or a still. A file without fixes is no error.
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

// Read reads subtitles, a flight log or a GPX track, whichever r holds.
func Read(r io.Reader) (Log, error) {
	raw := bufio.NewReaderSize(r, 1<<17)           // holds the longest binary message
	switch start, _ := raw.Peek(len(ulogMagic)); { // a failure comes again with the next read
	case string(start) == ulogMagic:
		return readULog(raw)
	case bytes.HasPrefix(start, []byte(dataFlashMagic)):
		return readDataFlash(raw)
	}
	text := bufio.NewReaderSize(document.Text(raw), sniffBytes)
	start, err := text.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return Log{}, err
	}
	switch start = bytes.ToLower(bytes.TrimSpace(start)); {
	case len(start) == 0:
		return Log{Telemetry: &schemas.Telemetry{}}, nil
	case start[0] == '<':
		return readGPX(text)
	case bytes.Contains(start, []byte("[script info]")) || bytes.Contains(start, []byte("[events]")):
		return readASS(text)
	case bytes.Contains(start, []byte("-->")):
		return readSRT(text)
	case isDataFlashText(start):
		return readDataFlashText(text)
	}
	return readTable(text)
}

// IsLog reports, from its start alone, whether a file holds a flight log. Tables, .bin and .log files may hold anything.
func IsLog(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, sniffBytes)) // what cannot be read is no log
	if bytes.HasPrefix(start, []byte(ulogMagic)) || bytes.HasPrefix(start, []byte(dataFlashMagic)) || isDataFlashText(start) {
		return true
	}
	for row, err := range table.Rows(bytes.NewReader(start)) {
		if c := columnsOf(row); err == nil && c.arePlaces() {
			return c.clock >= 0 || c.elapsed >= 0 // without times it is a mission, or a list of trees
		}
	}
	return false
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
