package decode

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"bushel/schemas"
)

// frames returns the pixels of every second frame, up to so many of them.
func frames(t *testing.T, d *Decoder, segment *schemas.Segment, most int) map[uint32]string {
	t.Helper()
	got := map[uint32]string{}
	for frame, err := range d.Decode(segment.Packets, true) {
		if err != nil || got[frame.Number] != "" {
			t.Fatalf("frames %v are followed by an error or a repeat: %v", slices.Sorted(maps.Keys(got)), err)
		}
		if frame.Number%2 == 1 {
			if got[frame.Number] = string(pixels(t, frame)); len(got) == most {
				break
			}
		}
	}
	return got
}

func TestAReusedDecoderGivesWhatANewOneDoes(t *testing.T) {
	options := Options{Unwanted: func(p *schemas.Packet) bool { return p.Frame%2 == 0 }}
	for name, c := range map[string]struct {
		args     string
		decoders int
	}{
		"H.264 in order":     {"-c:v libx264 -bf 0", 1},
		"H.264 reordered":    {"-c:v libx264 -x264-params bframes=3:b-adapt=0", 1},
		"H.264 in open GOPs": {"-c:v libx264 -x264-params bframes=3:b-adapt=0:open-gop=1", 8},
		"H.265":              {"-c:v libx265 -x265-params log-level=none:open-gop=0", 1},
		"H.265 in open GOPs": {"-c:v libx265 -x265-params log-level=none", 1},
	} {
		t.Run(name, func(t *testing.T) {
			segments := film(t, strings.Fields("-t 3 -g 12 -pix_fmt yuv420p "+c.args)...)
			var pool Pool
			defer pool.CloseIdle()
			decoders := map[*Decoder]bool{}
			// Segments come in any order, and some are left unfinished.
			for turn, i := range []int{2, 0, 1, 1, 0, 2, 0, 1} {
				segment, most := segments[i], []int{99, 99, 2}[turn%3]
				fresh, err := New(segment.Codec, 0, options)
				if err != nil {
					t.Fatal(err)
				}
				defer fresh.Close()
				reused, err := pool.Get(segment, options)
				if err != nil {
					t.Fatal(err)
				}
				got, want := frames(t, reused, segment, most), frames(t, fresh, segment, most)
				if !maps.Equal(got, want) || len(want) < min(most, 5) {
					t.Errorf("turn %d: got frames %v, want the same %v", turn, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
				}
				decoders[reused] = true
				pool.Put(reused)
			}
			if len(decoders) != c.decoders {
				t.Errorf("took %d decoders, want %d", len(decoders), c.decoders)
			}
		})
	}
}

func TestOtherVideoGetsAnotherDecoderInPlaceOfAnIdleOne(t *testing.T) {
	var pool Pool
	defer pool.CloseIdle()
	for _, colours := range []string{"bt709", "bt470bg", "bt709"} {
		segment := film(t, "-t", "0.5", "-pix_fmt", "yuv420p", "-colorspace", colours)[0]
		d, err := pool.Get(segment, Options{})
		if err != nil || d.turn != 0 || len(frames(t, d, segment, 99)) != 3 {
			t.Fatalf("got %+v, %v", d, err)
		}
		if pool.Put(d); len(pool.idle) != 1 {
			t.Errorf("%d decoders are idle", len(pool.idle))
		}
	}
}

func TestATrialFrameThatSoftwareDecodedIsNoProofOfNVDEC(t *testing.T) {
	if _, err := OpenNVDEC(nil); !errors.Is(err, errNoNVDEC) {
		t.Errorf("got %v", err)
	}
}
