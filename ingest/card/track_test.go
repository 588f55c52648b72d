package card

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"bushel/internal/telemetry"
	"bushel/internal/testkit"
	"bushel/schemas"
)

// withTrack writes a video with a sample of metadata for each second. FFmpeg makes no such track, so it makes
// subtitles of the same sizes, which are then overwritten.
func withTrack(t *testing.T, format string, settings []byte, samples ...[]byte) string {
	var cues strings.Builder
	placeholder := func(i int) string { return strings.Repeat(string(rune('p'+i)), len(samples[i])-2) }
	for i := range samples {
		fmt.Fprintf(&cues, "%d\n00:00:0%d,000 --> 00:00:0%d,000\n%s\n\n", i+1, i, i+1, placeholder(i))
	}
	root := folderOf(t, map[string]string{"plain.mp4": "dated video", "cues.srt": cues.String()})
	path := filepath.Join(root, "a.mp4")
	testkit.FFmpeg(t, "-i", filepath.Join(root, "plain.mp4"), "-i", filepath.Join(root, "cues.srt"), "-c", "copy", "-c:s", "mov_text", "-metadata", "creation_time=2026-09-10T10:00:00Z", path)
	data, _ := os.ReadFile(path)
	for i, sample := range samples {
		copy(data[bytes.Index(data, []byte(placeholder(i)))-2:], sample)
	}
	data = bytes.Replace(bytes.Replace(data, []byte("tx3g"), []byte(format), 1), []byte("sbtl"), []byte("meta"), 1)
	box := slices.Concat(bigEndian(int32(8+len(settings))), []byte("GPMF"), settings)
	for _, last := range []string{"moov", "udta"} { // both end where the file does
		size := data[bytes.LastIndex(data, []byte(last))-4:]
		binary.BigEndian.PutUint32(size, binary.BigEndian.Uint32(size)+uint32(len(box)))
	}
	if err := os.WriteFile(path, append(data, box...), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func bigEndian(values ...any) (data []byte) {
	for _, value := range values {
		data, _ = binary.Append(data, binary.BigEndian, value)
	}
	return data
}

func klv(key string, kind byte, sampleBytes int, parts ...[]byte) []byte {
	data := slices.Concat(parts...)
	return slices.Concat([]byte(key), bigEndian(kind, byte(sampleBytes), uint16(len(data)/sampleBytes)), data, make([]byte, -len(data)&3))
}

func gps5(lock int32, clock string, latitudes ...int32) []byte {
	var samples []byte
	for _, latitude := range latitudes {
		samples = append(samples, bigEndian([]int32{latitude, -1173273440, 5000, 0, 0})...)
	}
	return klv("STRM", 0, 1, klv("GPSF", 'L', 4, bigEndian(lock)), klv("GPSU", 'U', 16, []byte(clock)), klv("GPSP", 'S', 2, bigEndian(uint16(180))),
		klv("SCAL", 'l', 4, bigEndian([]int32{1e7, 1e7, 1000, 1000, 100})), klv("GPS5", 'l', 20, samples))
}

func gps9(lock uint16, latitude int32) []byte {
	return klv("STRM", 0, 1, klv("SCAL", 'l', 4, bigEndian([]int32{1e7, 1e7, 1000, 1000, 100, 1, 1000, 100, 1})),
		klv("GPS9", '?', 32, bigEndian([]int32{latitude, 110400000, 5000, 0, 0, 9749, 28_800_250}, uint16(180), lock)))
}

func device(streams ...[]byte) []byte { return klv("DEVC", 0, 1, streams...) }

// message encodes pairs of a field's number and its value.
func message(pairs ...any) (data []byte) {
	for pair := range slices.Chunk(pairs, 2) {
		switch number := protowire.Number(pair[0].(int)); value := pair[1].(type) {
		case int:
			data = protowire.AppendVarint(protowire.AppendTag(data, number, protowire.VarintType), uint64(value))
		case float32:
			data = protowire.AppendFixed32(protowire.AppendTag(data, number, protowire.Fixed32Type), math.Float32bits(value))
		case float64:
			data = protowire.AppendFixed64(protowire.AppendTag(data, number, protowire.Fixed64Type), math.Float64bits(value))
		case []byte:
			data = protowire.AppendBytes(protowire.AppendTag(data, number, protowire.BytesType), value)
		}
	}
	return data
}

func mavic(model string, place []byte, status int) []byte {
	aircraft := message(3, message(3, -610), 4, message(1, place, 3, status), 5, message(1, float32(1500)))
	return message(1, message(1, message(1, []byte(model))), 3, message(3, aircraft, 4, message(3, message(1, -300, 3, -600))))
}

func listed(t *schemas.Telemetry) (text string) {
	for _, fix := range t.GetFixes() {
		text += fmt.Sprintf("[%d %d %.5f %.5f h%g y%g p%g f%.1f]", fix.GetTimeMs(), fix.UnixMs%86_400_000, fix.Latitude, fix.Longitude,
			fix.GetHeightM(), fix.GetHeadingDegrees(), fix.GetPitchDegrees(), fix.FocalMm)
	}
	return text
}

func TestTelemetryInsideTheVideo(t *testing.T) {
	linear := device(klv("VFOV", 'c', 1, []byte("L")), klv("ZFOV", 'f', 4, bigEndian(float32(90))))
	radians, degrees := message(2, 46.35*math.Pi/180, 3, -11.04*math.Pi/180), message(2, 46.35, 3, -11.04)
	for want, path := range map[string]string{
		"[1000 28801000 33.12677 -117.32734 h0 y0 p0 f20.7][1500 28801500 33.12678 -117.32734 h0 y0 p0 f20.7]": withTrack(t, "gpmd", linear,
			device(gps5(0, "260910080000.000", 1)), device(gps5(3, "260910080001.000", 331267700, 331267800))),
		"[0 28800250 46.35000 11.04000 h0 y0 p0 f0.0]": withTrack(t, "gpmd", nil,
			device(gps5(3, "260910080000.000", 1), gps9(3, 463500000)), device(gps9(0, 463500000))),
		"[0 36000000 46.35000 -11.04000 h1.5 y-60 p-30 f24.0]": withTrack(t, "djmd", nil, mavic("dvtm_Mini4_Pro.proto", radians, 0), mavic("", radians, 1)),
		"[0 36000000 46.35000 -11.04000 h1.5 y-60 p-30 f0.0]":  withTrack(t, "djmd", nil, mavic("dvtm_Mavic4.proto", degrees, 0)),
		"[0 36000000 46.35000 -11.04000 h0 y90 p0 f0.0][1000 36001000 1.00000 2.00000 h0 y0 p0 f0.0]": withTrack(t, "djmd", nil,
			message(3, message(4, message(3, message(3, 900), 4, message(1, radians)))), message(3, message(4, message(2, message(1, message(1, 1, 2, 1.0, 3, 2.0)))))),
	} {
		if got, err := Read(path); err != nil || listed(got) != want {
			t.Errorf("%v\n got %s\nwant %s", err, listed(got), want)
		}
	}
	both := withTrack(t, "djmd", nil, mavic("", radians, 0))
	if err := os.WriteFile(strings.TrimSuffix(both, "mp4")+"SRT", []byte(subtitles(0, 46.36)), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(both); err != nil || !strings.HasPrefix(listed(got), "[0 36000000 46.36000 11.04000 h0 y-60 p-30") {
		t.Errorf("subtitles with a track give %s, %v", listed(got), err)
	}
}

func FuzzTracks(f *testing.F) {
	f.Add(device(gps5(3, "260910080000.000", 1, 2), gps9(3, 463500000), klv("ZFOV", 'f', 4, bigEndian(float32(90)))))
	f.Add(mavic("dvtm_Mini4_Pro.proto", message(2, 0.8, 3, 0.2), 0))
	f.Fuzz(func(t *testing.T, sample []byte) {
		gopro, dji := telemetry.GPMF{FocalMM: telemetry.GoProFocalMM(sample, 1.5)}, telemetry.DJMD{}
		gopro.Add(0, 1000, sample)
		dji.Add(0, sample)
		for _, fix := range append(gopro.Telemetry().Fixes, dji.Telemetry().Fixes...) {
			if !telemetry.Valid(fix) || !(math.Abs(float64(fix.GetHeightM())+float64(fix.FocalMm)) < math.Inf(1)) {
				t.Fatalf("kept %v", fix)
			}
		}
	})
}
