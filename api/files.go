package api

import (
	"context"
	"io"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/files"
	"analyst/internal/queue"
)

// uploadSilence is how long an upload may stand still. One that moves may take longer than other requests.
const uploadSilence = 30 * time.Second

func (s *Server) routeFiles() {
	binary := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	route(s, huma.Operation{
		OperationID: "upload-file", Method: http.MethodPost, Path: "/v1/files", DefaultStatus: http.StatusCreated,
		Summary: "Upload a CSV, Excel, Parquet or JSON file, for a submit's file_ids",
	}, s.uploadFile)
	// Set afterwards, or the router would read the whole body into memory.
	s.rest.OpenAPI().Paths["/v1/files"].Post.RequestBody = &huma.RequestBody{
		Required: true, Description: "The file's bytes, up to 50 MB.",
		Content: map[string]*huma.MediaType{"application/octet-stream": binary},
	}
	route(s, huma.Operation{
		OperationID: "list-files", Method: http.MethodGet, Path: "/v1/files",
		Summary: "List your files, or a session's with their tables",
	}, charged(s.listFiles))
	route(s, huma.Operation{
		OperationID: "delete-file", Method: http.MethodDelete, Path: "/v1/files/{id}",
		Summary: "Delete a file, from its sessions too",
	}, s.deleteFile)
}

type uploadRequest struct {
	Name string `query:"name" required:"true" minLength:"1" example:"targets.csv" doc:"Its tables are named after it."`

	request *http.Request
	control *http.ResponseController
}

// Resolve implements huma.Resolver.
func (u *uploadRequest) Resolve(ctx huma.Context) []error {
	r, w := humago.Unwrap(ctx)
	u.request, u.control = r, http.NewResponseController(w)
	return nil
}

// Read implements io.Reader.
func (u *uploadRequest) Read(into []byte) (int, error) {
	_ = u.control.SetReadDeadline(time.Now().Add(uploadSilence)) // It fails only if the client has gone.
	length, err := u.request.Body.Read(into)
	if err == io.EOF {
		_ = u.control.SetReadDeadline(time.Time{})
	}
	return length, err
}

func (s *Server) uploadFile(
	ctx context.Context, who analyst.Identity, in *uploadRequest,
) (*reply[analyst.File], error) {
	if in.request.ContentLength > analyst.MaxFileBytes {
		return nil, files.ErrTooLarge
	}
	if strings.HasPrefix(in.request.Header.Get("Content-Type"), "multipart/") {
		return nil, analyst.Errorf(analyst.CodeInvalid,
			"send the file's bytes as the body, not a form: curl --data-binary @FILE")
	}
	id, err := s.Files.Add(ctx, who, in.Name, in)
	if err != nil {
		return nil, err
	}
	if err := s.Queue.AskToRead(ctx, queue.FileRequest{ID: id, Owner: who}); err != nil {
		s.Files.Discard(ctx, who, id)
		return nil, err
	}
	s.Log.Info("file uploaded", zap.String("file_id", id), zap.String("team", who.Team), zap.String("user", who.User))
	file, err := budget.Load(ctx, func() (analyst.File, error) { return s.Files.Get(ctx, who, id) })
	return &reply[analyst.File]{file}, err
}

type listFilesRequest struct {
	SessionID string `query:"session_id" doc:"Only this session's, with their tables as they are named there."`
}

// FileList is some files, oldest first.
type FileList struct {
	Files []analyst.File `json:"files"`
}

func (s *Server) listFiles(ctx context.Context, who analyst.Identity, in *listFilesRequest) (*reply[FileList], error) {
	if in.SessionID == "" {
		found, err := s.Files.All(ctx, who)
		return &reply[FileList]{FileList{found}}, err
	}
	found, err := s.Files.Attached(ctx, who, in.SessionID, math.MaxInt32)
	return &reply[FileList]{FileList{analyst.InOneSession(found)}}, err
}

func (s *Server) deleteFile(ctx context.Context, who analyst.Identity, in *byID) (*struct{}, error) {
	return nil, s.Files.Delete(ctx, who, in.ID)
}
