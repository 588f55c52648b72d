package dashboard

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"bushel/app/flights"
	"bushel/ingest/card"
	"bushel/internal/server"
	"bushel/internal/telemetry"
)

const (
	// One request may hold a full 128 GB card, or a long flight's stills.
	maxUploadBytes, maxFiles = 128 << 30, 10_000
	maxUploads               = 8
	// spoolReserveBytes of the spool's disk stay free, and are checked after every spoolStepBytes.
	spoolReserveBytes, spoolStepBytes = 500e6, 64 << 20
	// stall is how long a sender may send nothing before its files are given up.
	stall = 2 * time.Minute
)

// space tells a client beforehand whether an upload of some size would be refused.
func (s *Server) space(w http.ResponseWriter, r *http.Request) error {
	bytes, err := strconv.ParseInt(r.URL.Query().Get("bytes"), 10, 64)
	if err != nil {
		return refuse(http.StatusBadRequest, "bytes must be the upload's size, as a whole number")
	} else if bytes > maxUploadBytes {
		return tooLarge(maxUploadBytes)
	}
	return done(w, cmp.Or(s.bus.CheckSpace(r.Context()), checkSpool(cmp.Or(s.options.Spool, os.TempDir()), bytes)))
}

func tooLarge(maxBytes int64) error {
	return refuse(http.StatusRequestEntityTooLarge, "the files are beyond the limit of %d MiB for one request; send fewer at once", maxBytes>>20)
}

// upload archives the recordings in a form, as `bushel upload` would a folder of them.
func (s *Server) upload(w http.ResponseWriter, r *http.Request) error {
	if err := s.bus.CheckSpace(r.Context()); err != nil {
		return err
	}
	var options card.Options
	if offset := r.URL.Query().Get("clock_offset"); offset != "" {
		var err error
		if options.ClockOffset, err = time.ParseDuration(strings.TrimSpace(offset)); err != nil { // an unescaped + is a space
			return refuse(http.StatusBadRequest, "clock_offset must be a duration with its units, such as 5m30s or -2h")
		}
	}
	return s.receive(w, r, maxUploadBytes, func(folder string, paths []string) error {
		if !slices.ContainsFunc(paths, card.IsVideo) && !slices.ContainsFunc(paths, telemetry.IsStill) {
			return refuse(http.StatusBadRequest, "none of the files is a video (MP4, MOV, MKV, TS, MTS, FLV) or a still; send an .SRT file or a log together with its video")
		}
		var result struct {
			Flights flights.Uploads `json:"flights"`
			LeftOut []card.LeftOut  `json:"left_out,omitempty"`
			Error   string          `json:"error,omitempty"`
		}
		inputs, leftOut, err := flights.Search(orchardOf(r), []string{folder}, options)
		if err != nil {
			return err
		}
		for _, left := range leftOut {
			result.LeftOut = append(result.LeftOut, card.LeftOut{File: filepath.Base(left.File), Reason: left.Reason})
		}
		result.Flights = flights.Upload(r.Context(), s.bus, inputs, nil)
		for i := range result.Flights {
			u := &result.Flights[i]
			u.File, u.Error, u.Warning = filepath.Base(u.File), asSent(u.Error, folder), asSent(u.Warning, folder)
		}
		status := http.StatusOK
		if err := result.Flights.Err(); err != nil {
			status, result.Error = http.StatusBadRequest, err.Error()
		}
		send(w, status, result)
		return nil
	})
}

// asSent names files in a message as their sender knows them.
func asSent(message, folder string) string {
	return strings.NewReplacer(folder+string(filepath.Separator), "", folder, filepath.Base(folder)).Replace(message)
}

// receive puts a form's files in a folder, which lasts as long as use runs.
func (s *Server) receive(w http.ResponseWriter, r *http.Request, maxBytes int64, use func(folder string, paths []string) error) error {
	if r.ContentLength > maxBytes {
		return tooLarge(maxBytes)
	} else if !s.uploading.TryAcquire(1) {
		return refuse(http.StatusTooManyRequests, "the limit of %d uploads at once is reached; try again when one has finished", maxUploads)
	}
	defer s.uploading.Release(1)
	root, err := os.MkdirTemp(s.options.Spool, "bushel-upload-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	folder := filepath.Join(root, "stills") // a flight of stills is named after its folder
	if err := cmp.Or(os.Mkdir(folder, 0o700), checkSpool(folder, r.ContentLength)); err != nil {
		return err
	}
	connection := http.NewResponseController(w)
	r.Body = impatient{http.MaxBytesReader(w, r.Body, maxBytes), connection}
	paths, err := spool(r, folder)
	if errors.As(err, new(*http.MaxBytesError)) {
		return tooLarge(maxBytes)
	} else if err == nil {
		_ = connection.SetReadDeadline(time.Time{}) // left standing, it would cancel a long archiving
		err = use(folder, paths)
	}
	if err != nil && r.Context().Err() == nil {
		return refusal{statusOf(err), errors.New(asSent(err.Error(), folder))}
	}
	return err
}

func checkSpool(folder string, comingBytes int64) error {
	if err := server.CheckDisk(folder, uint64(max(comingBytes, 0))+spoolReserveBytes); err != nil {
		return refuse(http.StatusInsufficientStorage, "the dashboard has no free space for the upload: %w", err)
	}
	return nil
}

// impatient is a request's body that fails once its sender stalls.
type impatient struct {
	io.ReadCloser
	connection *http.ResponseController
}

func (i impatient) Read(into []byte) (int, error) {
	_ = i.connection.SetReadDeadline(time.Now().Add(stall)) // a closed connection fails the read as well
	return i.ReadCloser.Read(into)
}

func spool(r *http.Request, folder string) (paths []string, err error) {
	form, err := r.MultipartReader()
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "send the files as multipart/form-data, as with curl -F file=@NAME")
	}
	for {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && len(paths) == 0: //nolint:errorlint // a form that is cut short gives a wrapped EOF
			return nil, refuse(http.StatusBadRequest, "the form holds no file")
		case err == io.EOF: //nolint:errorlint // the same
			return paths, nil
		case err != nil:
			return nil, invalid(err)
		case len(paths) == maxFiles:
			return nil, refuse(http.StatusRequestEntityTooLarge, "more than the limit of %d files in one request", maxFiles)
		case part.FileName() == "":
			return nil, refuse(http.StatusBadRequest, "the form's field %.40q is not a file", part.FormName())
		}
		// FileName has no folders in it, and save refuses . and .. because they exist.
		paths = append(paths, filepath.Join(folder, part.FileName()))
		if err := save(part, paths[len(paths)-1]); err != nil {
			return nil, err
		}
	}
}

func save(part *multipart.Part, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return refuse(http.StatusBadRequest, "the name %.80q is taken by another of the files; send them one after the other", part.FileName())
	} else if err != nil {
		return refuse(http.StatusBadRequest, "%.80q cannot name a file: %w", part.FileName(), errors.Unwrap(err))
	}
	defer file.Close()
	for {
		if err := checkSpool(path, 0); err != nil {
			return err
		}
		if _, err := io.CopyN(file, part, spoolStepBytes); errors.Is(err, io.EOF) {
			return file.Close()
		} else if err != nil {
			return refuse(http.StatusBadRequest, "%s did not arrive whole: %w", path, err)
		}
	}
}
