package sourcetest

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bushel/ingest/recordings"
	"bushel/internal/media"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

const x265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:"

func TestRemuxingChangesNothing(t *testing.T) {
	for name, encoding := range map[string]string{
		"30":    ":r=30 -f lavfi -i sine -g 30",
		"29.97": ":r=30000/1001 -f lavfi -i sine -x264-params keyint=24:open-gop=1",
		"25":    ":r=25 -f lavfi -i sine=r=48000 -g 12 -bf 0",
		"59.94": ":r=60000/1001 -f lavfi -i sine " + x265 + "keyint=60",
		"VFR":   ":r=30000/1001 -f lavfi -i sine -vf select=lt(mod(n\\,7)\\,4) -fps_mode vfr -g 10",
	} {
		t.Run(name, func(t *testing.T) {
			source := ffmpeg(t, "source.mp4", "-t 3.5 "+pattern+encoding+" -t 3.5 -preset veryfast")
			want := segmentsOf(t, source)
			folder := t.TempDir()
			var outputs string
			for _, name := range []string{"a.mov", "a.mkv", "a.ts", "a.flv"} {
				outputs += " -c copy " + filepath.Join(folder, name)
			}
			fragmented := ffmpeg(t, "a.mp4", "-i "+source+outputs+" -c copy -movflags frag_keyframe+empty_moov")
			twice := ffmpeg(t, "b.ts", "-i "+filepath.Join(folder, "a.mkv")+" -c copy")
			remuxed, _ := filepath.Glob(filepath.Join(folder, "a.*"))
			for _, path := range append(remuxed, fragmented, twice) {
				t.Log(filepath.Base(path))
				checkSame(t, segmentsOf(t, path), want)
			}
		})
	}
}

// pixelsOf decodes each chain of segments apart from the others, as detectors do, and returns the frames it owns.
func pixelsOf(t *testing.T, segments []*schemas.Segment) (pixels []byte) {
	t.Helper()
	var decoder *decode.Decoder
	var next uint32
	for _, s := range segments {
		if !s.Chained {
			var err error
			if decoder, err = decode.New(s.Codec, s.RotationDegrees, decode.Options{}); err != nil {
				t.Fatal(err)
			}
			defer decoder.Close()
		}
		for frame, err := range decoder.Decode(s.Packets, !s.Continued) {
			if err != nil {
				t.Fatalf("segment %d: %v", s.Number, err)
			}
			if frame.Number >= s.FirstFrame+s.Frames {
				continue
			}
			if frame.Number != next {
				t.Fatalf("decoded frame %d, want %d", frame.Number, next)
			}
			next++
			grey, err := frame.Grey(frame.Size())
			if err != nil {
				t.Fatal(err)
			}
			pixels = append(pixels, grey.ToBytes()...)
			grey.Close()
		}
	}
	return pixels
}

func played(t *testing.T, path string) []byte {
	return contentOf(t, ffmpeg(t, "played.raw", "-i "+path+" -fps_mode passthrough -sws_flags bilinear -pix_fmt gray -f rawvideo"))
}

// shape gives each segment's frames, with + for a carried keyframe and > for a chain that goes on.
func shape(segments []*schemas.Segment) string {
	var words []string
	for _, s := range segments {
		word := fmt.Sprint(s.Frames)
		if slices.ContainsFunc(s.Packets, func(p *schemas.Packet) bool { return p.Frame == s.FirstFrame+s.Frames }) {
			word += "+"
		}
		if s.Continued {
			word += ">"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestSegmentsAndTheirExportShowWhatAPlayerShows(t *testing.T) {
	const fixed = "scenecut=0:b-adapt=0:bframes=3:"
	for _, c := range []struct{ name, encoding, remux, shape string }{
		{"closed GOPs", ":r=30:d=3 -x264-params " + fixed + "keyint=30", "", "30 30 30"},
		{"short GOPs", ":r=30:d=3 -x264-params " + fixed + "keyint=12", "", "36 36 18"},
		{"GOPs of 4 s", ":r=25:d=5 -x264-params " + fixed + "keyint=100", "", "100 25"},
		{"open GOPs", ":r=30:d=3 -x264-params " + fixed + "keyint=32:open-gop=1", "", "32+ 32+ 26"},
		{"open GOPs in H.265, 10 bits", ":r=30:d=3 -pix_fmt yuv420p10le " + x265 + fixed + "keyint=32", "", "32+ 32+ 26"},
		{"leading pictures of an IDR", ":r=30:d=3 " + x265 + fixed + "keyint=32:min-keyint=32:open-gop=0:radl=2", "", "32+ 32+ 26"},
		{"sparse frames", ":r=2:d=4 -x264-params " + fixed + "keyint=3", "", "3 3 2"},
		{"long GOPs", ":r=30:d=7 -x264-params " + fixed + "keyint=150", "", "29> 28> 28> 28> 28> 9 60"},
		{"a long open GOP", ":r=30:d=6 " + x265 + fixed + "keyint=160", "", "29> 28> 28> 28> 28> 19+ 20"},
		{"intra refresh", ":r=30:d=5 -bf 0 -x264-params intra-refresh=1:keyint=30:scenecut=0", "", "28> 28> 28> 28> 28> 10"},
		{"an edit list", ":r=30:d=3 -x264-params " + fixed + "keyint=30", "-ss 0.5 -i %s", "45 30"},
		{"an edit list in an open GOP", ":r=30:d=4 " + x265 + fixed + "keyint=32", "-ss 1.5 -i %s", "51+ 24"},
		{"a turn to the left", ":r=30:d=1", "-display_rotation 90 -i %s", "30"},
		{"a turn to the right", ":r=30:d=1", "-display_rotation -90 -i %s", "30"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := ffmpeg(t, "source.mp4", pattern+c.encoding)
			if c.remux != "" {
				path = ffmpeg(t, "remuxed.mp4", fmt.Sprintf(c.remux, path)+" -c copy")
			}
			segments, want := segmentsOf(t, path), played(t, path)
			if got := shape(segments); got != c.shape || damageOf(segments) != "" {
				t.Errorf("shape %q with damage %q, want %q", got, damageOf(segments), c.shape)
			}
			if got := pixelsOf(t, segments); !bytes.Equal(got, want) {
				t.Errorf("the segments decode to %d bytes that differ from the file's %d", len(got), len(want))
			}
			recording, _ := recordings.Open(path)
			if recording.Frames() != frameCount(segments) {
				t.Errorf("estimated %d frames of %d", recording.Frames(), frameCount(segments))
			}
			exported := filepath.Join(t.TempDir(), "exported.mp4")
			if err := media.Export(t.Context(), exported, recording.Segments()); err != nil {
				t.Fatal(err)
			}
			checkSame(t, segmentsOf(t, exported), segments)
			if !bytes.Equal(played(t, exported), want) {
				t.Error("the export plays differently")
			}
		})
	}
}

func TestAJoinedFlightRunsOnAndExportsThroughAChangeOfSize(t *testing.T) {
	for _, codec := range []string{"-g 30", x265 + "keyint=30"} {
		first := ffmpeg(t, "a.mp4", pattern+":r=30:d=1.5 "+codec)
		second := ffmpeg(t, "b.mkv", "-f lavfi -i testsrc2=s=96x64:r=30:d=1.5 "+codec)
		segments := segmentsOf(t, first, second)
		if end := segments[len(segments)-1].EndMs; end < 2998 || end > 3002 || damageOf(segments) != "" {
			t.Errorf("the flight ends at %d ms with damage %q", end, damageOf(segments))
		}
		recording, _ := recordings.Join(first, second)
		exported := filepath.Join(t.TempDir(), "exported.mp4")
		if err := media.Export(t.Context(), exported, recording.Segments()); err != nil {
			t.Fatal(err)
		}
		want := append(played(t, first), played(t, second)...)
		if !bytes.Equal(pixelsOf(t, segments), want) || !bytes.Equal(pixelsOf(t, segmentsOf(t, exported)), want) {
			t.Errorf("%s: the pictures differ from the parts'", codec)
		}
		sought := contentOf(t, ffmpeg(t, "end.raw", "-ss 2.5 -i "+exported+" -noautoscale -pix_fmt gray -f rawvideo"))
		if len(sought) < 14*96*64 || !bytes.HasSuffix(want, sought) {
			t.Errorf("%s: a seek past the change gives %d bytes of other pictures", codec, len(sought))
		}
	}
}

func TestBFramesTimedInDecodingOrderAreRepaired(t *testing.T) {
	for _, codec := range []string{"-g 30", x265 + "keyint=30"} {
		source := ffmpeg(t, "a.mp4", pattern+":r=25:d=3 "+codec)
		checkSame(t, segmentsOf(t, ffmpeg(t, "b.ts", "-i "+source+" -c copy -bsf:v setts=pts=DTS")), segmentsOf(t, source))
	}
}

func TestTimeRunsOnThroughJumpsInTS(t *testing.T) {
	part := ffmpeg(t, "a.ts", pattern+":r=25:d=2 -c:v libx264 -g 25")
	later := ffmpeg(t, "b.ts", "-i "+part+" -c copy -output_ts_offset 95440") // and wraps at 33 bits
	joined := fileOf(t, t.TempDir(), "joined.ts", slices.Concat([]byte("the end of a packet"), contentOf(t, part), contentOf(t, part), contentOf(t, later)))
	segments := segmentsOf(t, joined)
	if end := segments[len(segments)-1].EndMs; frameCount(segments) != 150 || end != 6000 || damageOf(segments) != "" {
		t.Errorf("%d frames to %d ms with damage %q, want 150 to 6000 ms", frameCount(segments), end, damageOf(segments))
	}
}

func TestVideoThatStartsWithoutAKeyframe(t *testing.T) {
	const dropFirst = " -bsf:v noise=drop=lt(n\\,10),dump_extra=freq=all -flags +global_header"
	if got := shape(segmentsOf(t, ffmpeg(t, "late.mkv", pattern+":r=30:d=3 -g 30 -bf 0"+dropFirst))); got != "30 30" {
		t.Errorf("shape %q: the pictures before the first keyframe should be left out", got)
	}
	segments := segmentsOf(t, ffmpeg(t, "never.ts", pattern+":r=30:d=5 -c:v libx264 -bf 0 -x264-params intra-refresh=1:keyint=30"+dropFirst))
	if got := len(pixelsOf(t, segments)) / (160 * 96); got != 140 {
		t.Errorf("decoded %d frames of video without keyframes, want 140", got)
	}
}

func TestThePreviewAndCoverArtAreNotTheVideo(t *testing.T) {
	path := ffmpeg(t, "a.mp4", "-f lavfi -i color=s=32x32:d=2 "+pattern+":r=30:d=1 -f lavfi -i color=s=640x480:d=0.04"+
		" -map 0 -map 1 -map 2 -c:v libx264 -c:v:2 mjpeg -disposition:v:2 attached_pic")
	if got := len(pixelsOf(t, segmentsOf(t, path))); got != 30*160*96 {
		t.Errorf("decoded %d bytes, want 30 frames of 160x96", got)
	}
}

func TestAFingerprintFollowsThePictures(t *testing.T) {
	fingerprint := func(path string) string {
		recording, err := recordings.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		sum, err := recording.Fingerprint(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	source := ffmpeg(t, "a.mp4", pattern+":r=30:d=2 -g 30")
	if fingerprint(ffmpeg(t, "b.ts", "-i "+source+" -c copy")) != fingerprint(source) {
		t.Error("remuxing changed the fingerprint")
	}
	if fingerprint(ffmpeg(t, "c.mp4", "-i "+source+" -c copy -frames:v 59")) == fingerprint(source) {
		t.Error("losing a frame did not change the fingerprint")
	}
}
