package telemetry

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"bushel/schemas"
)

const osdStart = `{"tid":"1","timestamp":1800000000123,"gateway":"RC1","data":{"latitude":46.5,"longitude":11.25,"height":310.5,"elevation":2.5,"attitude_head":-170,"attitude_pitch":4,"cameras":[]`

func TestLiveMessages(t *testing.T) {
	const place = "unix_ms:1800000000123 latitude:46.5 longitude:11.25 height_m:2.5 "
	for _, c := range []struct {
		read                     func([]byte) (*schemas.Fix, error)
		message, want, complaint string
	}{
		{ReadOSD, osdStart + `}}`, place + "heading_degrees:-170", ""},
		{ReadOSD, osdStart + `,"66-0-0":{"gimbal_pitch":-10,"gimbal_yaw":178}}}`, place + "heading_degrees:-170 pitch_degrees:-10", ""},
		{ReadOSD, osdStart + `,"53-0-0":{"gimbal_pitch":0,"gimbal_yaw":-80},"39-0-7":{"gimbal_pitch":9}}}`, place + "pitch_degrees:0", ""},
		{ReadOSD, `{"timestamp":1,"data":{"latitude":0,"longitude":0}}`, "", ""},
		{ReadOSD, `{"data":{"job_number":4}}`, "", ""},
		{ReadOSD, `{"data":{"latitude":"north"}}`, "", "atitude"},
		{ReadOSD, osdStart + strings.Repeat(" ", 70_000) + `}}`, "", "limit"},
		{ReadFix, `{"unix_ms":1800000000123,"latitude":46.5,"longitude":11.25,"height_m":2.5}`, place, ""},
		{ReadFix, `{"lat":46.5}`, "", `"lat"`},
		{ReadFix, `{"latitude":146.5,"longitude":11}`, "", "no place"},
		{ReadFix, `{"latitude":"NaN","longitude":11}`, "", "no place"},
		{ReadFix, `{"latitude":46,"longitude":11,"unix_ms":1800000000}`, "", "milliseconds"},
		{ReadFix, `{"latitude":46,"longitude":11,"time_ms":0}`, "", "no time_ms"},
	} {
		var want *schemas.Fix
		if c.want != "" {
			want = &schemas.Fix{}
			if err := prototext.Unmarshal([]byte(c.want), want); err != nil {
				t.Fatal(err)
			}
		}
		got, err := c.read([]byte(c.message))
		if !proto.Equal(got, want) || (err == nil) != (c.complaint == "") || err != nil && !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("%.300s: got %v, %v", c.message, got, err)
		}
	}
}

func TestSkewIsTheLeastRecentDelay(t *testing.T) {
	for behindMS, want := range map[int64]int64{0: 50_000, 3_600_000: 50_040, -20_000: 50_040} {
		var skew Skew
		skew.Note(0, -9_000_000) // before the sender's clock was set
		for i := range int64(skewReports) {
			skew.Note(2000*i-behindMS, 2000*i+40+i%5*900)
		}
		if got := skew.Ours(50_000 - behindMS); got != want {
			t.Errorf("a clock %d ms behind: got %d, want %d", behindMS, got, want)
		}
	}
}

func FuzzLiveMessages(f *testing.F) {
	f.Add([]byte(osdStart + `,"66-0-0":{"gimbal_yaw":1}}}`))
	f.Add([]byte(`{"latitude":46.5,"longitude":11.25}`))
	f.Fuzz(func(t *testing.T, message []byte) {
		for _, read := range []func([]byte) (*schemas.Fix, error){ReadOSD, ReadFix} {
			if fix, _ := read(message); fix != nil && (!Valid(fix) || fix.TimeMs != nil) {
				t.Errorf("took %v", fix)
			}
		}
	})
}
