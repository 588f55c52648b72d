package telemetry

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
)

const (
	ulogMagic       = "ULog\x01\x12\x35"
	ulogHeaderBytes = 16
)

// readULog reads PX4's log, as docs.px4.io defines it under "ULog File Format". One that is cut short ends there.
func readULog(r *bufio.Reader) (Log, error) {
	type topic struct {
		layout
		take func(*autopilot, record)
	}
	var a autopilot
	takers := map[string]func(*autopilot, record){
		"vehicle_global_position": (*autopilot).px4Position, "vehicle_gps_position": (*autopilot).px4GPS,
		"vehicle_attitude": (*autopilot).px4Attitude,
	}
	layouts, topics := map[string]layout{}, map[uint16]topic{}
	_, err := r.Discard(ulogHeaderBytes)
	for err == nil {
		var message []byte
		if message, err = r.Peek(3); err != nil {
			break
		}
		if message, err = r.Peek(3 + int(binary.LittleEndian.Uint16(message))); err != nil {
			break
		}
		switch kind, body := message[2], message[3:]; {
		case kind == 'F':
			if name, fields, _ := strings.Cut(string(body), ":"); takers[name] != nil {
				layouts[name] = ulogLayout(fields)
			}
		case kind == 'A' && len(body) > 3 && body[0] == 0: // the first of a topic's instances
			topics[binary.LittleEndian.Uint16(body[1:])] = topic{layouts[string(body[3:])], takers[string(body[3:])]}
		case kind == 'D' && len(body) > 2:
			if t := topics[binary.LittleEndian.Uint16(body)]; t.take != nil {
				t.take(&a, t.record(body[2:]))
			}
		}
		_, err = r.Discard(len(message))
	}
	if !errors.Is(err, io.EOF) {
		return Log{}, err
	}
	return a.log(false)
}

// ulogLayout reads "uint64_t timestamp;float[4] q;" as far as its types are plain. It names items q0, q1 and so on.
func ulogLayout(fields string) layout {
	const maxItems = 4
	l, offset := layout{}, 0
	for declaration := range strings.SplitSeq(fields, ";") {
		kind, name, _ := strings.Cut(declaration, " ")
		kind, length, isArray := strings.Cut(strings.TrimSuffix(kind, "]"), "[")
		f, plain := ulogField(kind)
		items, err := strconv.ParseUint(length, 10, 16)
		if !plain || isArray && err != nil {
			break
		}
		if f.offset = offset; !isArray {
			l[name], items = f, 1
		}
		for i := 0; isArray && i < min(int(items), maxItems); i++ {
			l[name+strconv.Itoa(i)] = field{offset + i*f.bytes, f.bytes, f.kind, 1}
		}
		offset += int(items) * f.bytes
	}
	return l
}

func ulogField(kind string) (f field, plain bool) {
	switch strings.TrimPrefix(kind, "u") {
	case "int8_t", "bool", "char":
		f.bytes = 1
	case "int16_t":
		f.bytes = 2
	case "int32_t", "float":
		f.bytes = 4
	case "int64_t", "double":
		f.bytes = 8
	default:
		return f, false
	}
	if f.kind, f.scale = kind[0], 1; kind == "double" {
		f.kind = 'f'
	} else if kind == "bool" || kind == "char" {
		f.kind = 'u'
	}
	return f, true
}

func (a *autopilot) px4Position(r record) {
	if r("lat_lon_valid") != 0 { // NaN in the versions that publish only valid ones
		a.estimated = append(a.estimated, a.fix(r("timestamp")/1000, r("lat"), r("lon"), r("alt"))...)
	}
}

func (a *autopilot) px4GPS(r record) {
	const fix3D = 3
	if !(r("fix_type") >= fix3D) {
		return
	}
	bootMS, latitude, longitude, altitudeM := r("timestamp")/1000, r("latitude_deg"), r("longitude_deg"), r("altitude_msl_m")
	if math.IsNaN(latitude) { // before version 1.15
		latitude, longitude, altitudeM = r("lat")/1e7, r("lon")/1e7, r("alt")/1000
	}
	a.noteClock(r("time_utc_usec")/1000, bootMS)
	a.received = append(a.received, a.fix(bootMS, latitude, longitude, altitudeM)...)
}

func (a *autopilot) px4Attitude(r record) {
	w, x, y, z := r("q0"), r("q1"), r("q2"), r("q3")
	a.heading = narrow(new(math.Atan2(2*(w*z+x*y), 1-2*(y*y+z*z)) * 180 / math.Pi))
}
