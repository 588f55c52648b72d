package sourcetest

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestUnusableFilesNameThemselvesAndTheCause(t *testing.T) {
	folder := t.TempDir()
	good := ffmpeg(t, "good.mp4", pattern+":r=30:d=1")
	whole := contentOf(t, good)
	fast := contentOf(t, ffmpeg(t, "fast.mp4", "-i "+good+" -c copy -movflags faststart"))
	fileOf(t, folder, "good.mp4", whole)
	for path, cause := range map[string]string{
		filepath.Join(folder, "missing.mp4"):                                                               "no such file",
		fileOf(t, folder, "empty.mp4", nil):                                                                "empty",
		fileOf(t, folder, "half.mp4", whole[:len(whole)/2]):                                                "truncated",
		fileOf(t, folder, "index.mp4", fast[:bytes.Index(fast, []byte("mdat"))+20]):                        "truncated",
		fileOf(t, folder, "half-index.mp4", fast[:300]):                                                    "truncated",
		fileOf(t, folder, "text.mp4", bytes.Repeat([]byte("apples\n"), 500)):                               "not a video",
		fileOf(t, folder, "list.mp4", []byte("ffconcat version 1.0\nfile good.mp4\n")):                     "not a video",
		fileOf(t, folder, "list.m3u8", []byte("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\ngood.mp4\n")): "not a video",
		ffmpeg(t, "sound.mp4", "-f lavfi -i sine=d=1"):                                                     "audio only",
		ffmpeg(t, "sound.mp3", "-f lavfi -i sine=d=1"):                                                     "audio only",
		ffmpeg(t, "sound.mkv", "-f lavfi -i sine=d=1"):                                                     "audio only",
		ffmpeg(t, "old.mp4", pattern+":d=1 -c:v mpeg4"):                                                    "mpeg4, is not supported",
		ffmpeg(t, "photo.jpg", pattern+" -frames:v 1"):                                                     "name their folder",
		ffmpeg(t, "huge.mp4", "-f lavfi -i color=s=8192x4400 -frames:v 1 -preset ultrafast"):               "8192x4400, is past the limit",
		t.TempDir(): "no JPEG or PNG",
	} {
		if _, err := tryReading(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(strings.TrimPrefix(err.Error(), path), cause) {
			t.Errorf("%s: got %v, want its path and %q", filepath.Base(path), err, cause)
		}
	}
}

func TestTheReadablePartOfADamagedFileIsKept(t *testing.T) {
	source := ffmpeg(t, "source.mp4", pattern+":r=30:d=6 -g 30 -movflags faststart")
	for _, path := range []string{
		source,
		ffmpeg(t, "fragments.mp4", "-i "+source+" -c copy -movflags frag_keyframe+empty_moov"),
		ffmpeg(t, "a.mkv", "-i "+source+" -c copy -cluster_time_limit 500"),
		ffmpeg(t, "a.ts", "-i "+source+" -c copy"),
	} {
		whole := contentOf(t, path)
		first, middle := segmentsOf(t, path)[:1], len(whole)/2|1
		for harm, data := range map[string][]byte{
			"truncated": whole[:middle],
			"damaged":   slices.Concat(whole[:middle], make([]byte, len(whole)/20), whole[middle+len(whole)/20:]),
		} {
			segments := segmentsOf(t, fileOf(t, t.TempDir(), filepath.Base(path), data))
			checkSame(t, segments[:1], first)
			want := map[string]struct{ least, most int }{"truncated": {85, 95}, "damaged": {165, 179}}[harm] // of 180
			if frames := frameCount(segments); frames < want.least || frames > want.most || !strings.Contains(damageOf(segments), harm) {
				t.Errorf("%s, %s: %d frames with damage %q", filepath.Base(path), harm, frames, damageOf(segments))
			}
		}
	}
}

func TestAnUnreadablePartOfAJoinedFlightIsAGap(t *testing.T) {
	good := ffmpeg(t, "DJI_0001.MP4", pattern+":r=30:d=1")
	segments := segmentsOf(t, good, fileOf(t, t.TempDir(), "DJI_0002.MP4", contentOf(t, good)[:2000]))
	if frameCount(segments) != 30 || !strings.Contains(damageOf(segments), "DJI_0002.MP4: truncated") {
		t.Errorf("%d frames with damage %q", frameCount(segments), damageOf(segments))
	}
}

// FuzzFiles needs any file to give an error or a well-formed flight.
func FuzzFiles(f *testing.F) {
	for _, name := range []string{"a.mp4", "a.mkv", "a.ts"} {
		f.Add(contentOf(f, ffmpeg(f, name, "-f lavfi -i color=s=32x32:r=5:d=3 -g 5 -bsf:v filter_units=remove_types=6")))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if segments, err := tryReading(fileOf(t, t.TempDir(), "video", data)); err == nil {
			checkFlight(t, segments)
		}
	})
}
