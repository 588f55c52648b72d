package telemetry

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

const (
	metresPerFoot = 0.3048
	// tenthsFromMM is where a whole focal length is taken as tenths: DJI writes 24 mm as 24.00 or as 240.
	tenthsFromMM = 100
)

// cue is one subtitle's text in lower case. Dialects differ in their fields, so each field is looked for by itself.
type cue string

type position struct {
	latitude, longitude float64
	written             string
	orderAssumed        bool
}

func (c cue) position() (position, bool) {
	if latitude, written := c.value("latitude", "lat"); written != "" {
		longitude, east := c.value("longitude", "longtitude", "lon")
		return position{latitude: latitude, longitude: longitude, written: written}, east != ""
	}
	items := c.list("gps", "rtk")
	if len(items) < 2 {
		return position{}, false
	}
	first, firstText, firstLetter := coordinate(items[0])
	second, secondText, _ := coordinate(items[1])
	// The Matrice series writes latitude first, and gives itself away by a unit on the third item.
	latitudeFirst := len(items) > 2 && strings.HasSuffix(strings.TrimSpace(items[2]), "m")
	certain := true
	switch {
	case firstLetter != 0:
		latitudeFirst = firstLetter == 'n' || firstLetter == 's'
	case math.Abs(first) > 90 || math.Abs(second) > 90:
		latitudeFirst = math.Abs(second) > 90
	default:
		certain = false
	}
	if latitudeFirst {
		return position{first, second, firstText, !certain}, firstText != "" && secondText != ""
	}
	return position{second, first, secondText, !certain}, firstText != "" && secondText != ""
}

// coordinate reads "-6.112" or, as Autel writes it, "w: 6.112".
func coordinate(item string) (degrees float64, written string, hemisphere byte) {
	item = strings.TrimSpace(item)
	if item != "" && strings.Contains("nsew", item[:1]) {
		hemisphere, item = item[0], strings.TrimLeft(item[1:], ": ")
	}
	if whole, fraction, signed := strings.Cut(item, ".-"); signed { // Autel prints the two parts apart, each with its sign
		item = "-" + strings.TrimPrefix(whole, "-") + "." + fraction
	}
	degrees, written = leadingNumber(item)
	if hemisphere == 's' || hemisphere == 'w' {
		degrees = -math.Abs(degrees)
	}
	return degrees, written, hemisphere
}

func (c cue) heightM() *float32 {
	for _, key := range []string{"rel_alt", "barometer", "hb", "h", "reh"} {
		rest, _ := c.after(key)
		if height, written := leadingNumber(rest); written != "" {
			if strings.HasPrefix(rest[len(written):], "ft") {
				height *= metresPerFoot
			}
			return new(float32(height))
		}
	}
	return nil
}

func (c cue) gimbal() (heading, pitch *float32) {
	yaw, yawText := c.value("gb_yaw", "gimbal_yaw")
	tilt, tiltText := c.value("gb_pitch", "gimbal_pitch")
	if yawText == "" {
		if items := c.list("g.pry"); len(items) == 3 {
			tilt, tiltText = leadingNumber(strings.TrimSpace(items[0]))
			yaw, yawText = leadingNumber(strings.TrimSpace(items[2]))
		}
	}
	if yawText != "" {
		heading = new(float32(yaw))
	}
	if tiltText != "" {
		pitch = new(float32(tilt))
	}
	return heading, pitch
}

// compass is the aircraft's heading.
func (c cue) compass() *float32 {
	if items := c.list("f.pry"); len(items) == 3 {
		if yaw, written := leadingNumber(strings.TrimSpace(items[2])); written != "" {
			return new(float32(yaw))
		}
	}
	return nil
}

// garbled returns a coordinate that has digits, and yet is no number.
func (c cue) garbled() string {
	items := c.list("gps", "rtk")
	for _, key := range []string{"latitude", "longitude", "longtitude"} {
		rest, _ := c.after(key)
		item, _, _ := strings.Cut(rest, "]")
		items = append(items, item)
	}
	for _, item := range items {
		if _, written, _ := coordinate(item); written == "" && strings.ContainsAny(item, "0123456789") {
			return strings.TrimSpace(item)
		}
	}
	return ""
}

func (c cue) focalMM() float32 {
	focal, written := c.value("focal_len")
	if focal >= tenthsFromMM && !strings.ContainsAny(written, ".,") {
		focal /= 10
	}
	return float32(max(focal, 0))
}

// unixMS finds the clock: the first date that starts with its year.
func (c cue) unixMS() int64 {
	for i := 0; i+len("2006-1-2 1:04") <= len(c); i++ {
		if c[i] == '2' && c[i+1] == '0' && strings.IndexByte("-./", c[i+4]) >= 0 {
			if when, ok := leadingClock(string(c[i:])); ok {
				return when.UnixMilli()
			}
		}
	}
	return 0
}

// value returns the number after the first of the keys that has one, and how it was written.
func (c cue) value(keys ...string) (float64, string) {
	for _, key := range keys {
		rest, _ := c.after(key)
		// A number that runs into the end of the text may have been cut short, unless the cue has no brackets.
		if value, written := leadingNumber(rest); written != "" && (strings.Contains(rest, "]") || !strings.Contains(string(c), "[")) {
			return value, written
		}
	}
	return 0, ""
}

// list returns the items in the brackets after the first of the keys that has them.
func (c cue) list(keys ...string) []string {
	for _, key := range keys {
		if rest, ok := c.after(key); ok && strings.HasPrefix(rest, "(") {
			if inside, _, closed := strings.Cut(rest[1:], ")"); closed {
				return strings.Split(inside, ",")
			}
		}
	}
	return nil
}

// after returns what follows a key that stands as a word of its own.
func (c cue) after(key string) (string, bool) {
	for text, from := string(c), 0; ; {
		i := strings.Index(text[from:], key)
		if i < 0 {
			return "", false
		}
		start, end := from+i, from+i+len(key)
		if (start == 0 || !inWord(text[start-1])) && end < len(text) && !inWord(text[end]) {
			return strings.TrimLeft(text[end:], " \t:="), true
		}
		from = end
	}
}

func inWord(b byte) bool { return 'a' <= b && b <= 'z' || b == '_' || b == '.' }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// leadingNumber reads the number that text starts with. Its second result is empty if there is none, or if
// it runs on into anything but a unit.
func leadingNumber(text string) (float64, string) {
	end := 0
	if text != "" && (text[0] == '-' || text[0] == '+') {
		end++
	}
	for marked := false; end < len(text); end++ {
		if mark := text[end] == '.' || text[end] == ','; mark && !marked && end+1 < len(text) && isDigit(text[end+1]) {
			marked = true
		} else if !isDigit(text[end]) {
			break
		}
	}
	value, err := strconv.ParseFloat(strings.Replace(text[:end], ",", ".", 1), 64)
	unit := text[end:]
	if i := strings.IndexAny(unit, " \t\r\n,;/|)]<{"); i >= 0 {
		unit = unit[:i]
	}
	if err != nil || math.Abs(value) > math.MaxFloat32 || !isUnit(unit) {
		return 0, ""
	}
	return value, text[:end]
}

func isUnit(text string) bool {
	switch text {
	case "", "m", "mm", "ft", "deg":
		return true
	}
	// The sign for degrees comes in many encodings.
	return !strings.ContainsFunc(text, func(c rune) bool { return c <= unicode.MaxASCII })
}

// onlyNumber reads a text that is a number and no more.
func onlyNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	return value, err == nil && math.Abs(value) <= math.MaxFloat32
}
