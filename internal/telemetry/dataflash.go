package telemetry

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	// Each of ArduPilot's binary messages starts with two marks and its type. The first is an FMT, which describes a type.
	dataFlashMagic = "\xa3\x95\x80"
	fmtType        = 0x80
	fmtBytes       = 89
	// GPS counts weeks from 6 January 1980, and has been 18 leap seconds ahead of UTC since 2017.
	gpsEpochUnixMS, weekMS = 315_964_800_000 - 18_000, 7 * 24 * 3600 * 1000
)

var fmtLine = regexp.MustCompile(`(?im)^FMT, ?\d+, ?\d+,`)

func isDataFlashText(start []byte) bool { return fmtLine.Match(start) }

// ardupilot takes the messages of ArduPilot's log, in either form.
type ardupilot struct {
	autopilot
	relative bool
}

func isWanted(message string) bool {
	return message == "GPS" || message == "POS" || message == "ATT" || message == "MNT"
}

func (a *ardupilot) take(message string, r record) {
	if r("I") > 0 { // a second receiver or gimbal
		return
	}
	bootMS := r("TimeUS") / 1000
	if math.IsNaN(bootMS) { // before version 3.3
		bootMS = r("T", "TimeMS")
	}
	const fix3D = 3
	switch message {
	case "GPS":
		if r("Status") >= fix3D {
			a.noteClock(gpsEpochUnixMS+r("GWk", "Week")*weekMS+r("GMS", "TimeMS"), bootMS)
			a.received = append(a.received, a.fix(bootMS, r("Lat"), r("Lng"), r("RelAlt", "RAlt", "Alt"))...)
		}
	case "POS":
		a.relative = !math.IsNaN(r("RelHomeAlt", "RelAlt"))
		a.estimated = append(a.estimated, a.fix(bootMS, r("Lat"), r("Lng"), r("RelHomeAlt", "RelAlt", "Alt"))...)
	case "ATT":
		a.heading = narrow(new(r("Yaw")))
	case "MNT":
		if a.pitch = narrow(new(r("Pitch"))); !math.IsNaN(r("YawB")) {
			a.pan = r("YawB")
		}
	}
}

// readDataFlash reads a .bin log. Like ArduPilot's own tools, it skips damage up to the next message.
func readDataFlash(r *bufio.Reader) (Log, error) {
	type format struct {
		layout
		name  string
		bytes int
	}
	var a ardupilot
	formats := [256]format{fmtType: {bytes: fmtBytes}}
	text := func(padded []byte) string { return string(bytes.TrimRight(padded, "\x00")) }
	for {
		message, err := r.Peek(3)
		size := 1
		if err == nil && string(message[:2]) == dataFlashMagic[:2] && formats[message[2]].bytes >= 3 {
			f := formats[message[2]]
			size = f.bytes
			switch message, err = r.Peek(size); {
			case err != nil:
			case message[2] == fmtType && message[3] != fmtType:
				formats[message[3]] = format{dataFlashLayout(text(message[9:25]), text(message[25:])), text(message[5:9]), int(message[4])}
			case isWanted(f.name):
				a.take(f.name, f.record(message[3:]))
			}
		}
		if errors.Is(err, io.EOF) {
			return a.log(a.relative)
		} else if err != nil {
			return Log{}, err
		}
		_, _ = r.Discard(size) // they are in the buffer
	}
}

// dataFlashLayout takes a letter for each field's type, as AP_Logger's README lists them, and the fields' names.
func dataFlashLayout(types, names string) layout {
	l, offset := layout{}, 0
	for i, name := range strings.Split(names, ",") {
		if i == len(types) {
			break
		}
		f := field{offset: offset, kind: 'u', scale: 1}
		for letters, size := range map[string]int{"bBM": 1, "hHcCg": 2, "iIeELfn": 4, "qQd": 8, "N": 16, "Za": 64} {
			if strings.IndexByte(letters, types[i]) >= 0 {
				f.bytes = size
			}
		}
		switch types[i] {
		case 'b', 'h', 'i', 'q':
			f.kind = 'i'
		case 'c', 'e':
			f.kind, f.scale = 'i', 0.01
		case 'C', 'E':
			f.scale = 0.01
		case 'L':
			f.kind, f.scale = 'i', 1e-7
		case 'f', 'd':
			f.kind = 'f'
		}
		if f.bytes == 0 {
			break
		} else if offset += f.bytes; f.bytes <= 8 {
			l[name] = f
		}
	}
	return l
}

// readDataFlashText reads the .log that Mission Planner makes of a .bin. Its numbers are in their units already.
func readDataFlashText(r io.Reader) (Log, error) {
	const nameField, columnsField = 2, 4
	var a ardupilot
	columns := map[string][]string{}
	lines := bufio.NewScanner(r)
	lines.Split(scanLines)
	for lines.Scan() {
		message, rest, _ := strings.Cut(lines.Text(), ",")
		if message != "FMT" && columns[message] == nil {
			continue
		}
		cells := strings.Split(strings.ReplaceAll(rest, " ", ""), ",")
		if message == "FMT" && len(cells) > columnsField && isWanted(cells[nameField]) {
			columns[cells[nameField]] = cells[columnsField:]
		} else if len(cells) >= len(columns[message]) { // or else it is cut short
			a.take(message, func(names ...string) float64 {
				for _, name := range names {
					if i := slices.Index(columns[message], name); i >= 0 {
						if value, ok := onlyNumber(cells[i]); ok {
							return value
						}
					}
				}
				return math.NaN()
			})
		}
	}
	if err := lines.Err(); err != nil {
		return Log{}, fmt.Errorf("read ArduPilot's log: %w", err)
	}
	return a.log(a.relative)
}
