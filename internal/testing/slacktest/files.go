package slacktest

import (
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/tidwall/gjson"
)

type file struct {
	length                  int
	content                 []byte
	isComplete, isProcessed bool
}

// File returns what was uploaded.
func (s *Server) File(id string) []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.files[id].content
}

func (s *Server) getUploadURL(r *http.Request) (object, refusal) {
	length, _ := strconv.Atoi(r.FormValue("length"))
	if length <= 0 || r.FormValue("filename") == "" {
		return nil, "invalid_arguments"
	}
	id := fmt.Sprintf("F%09d", len(s.files)+1)
	s.files[id] = &file{length: length}
	return object{"file_id": id, "upload_url": s.origin + "/upload/" + id}, ""
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	var content []byte
	if part, _, err := r.FormFile("file"); err == nil {
		content, _ = io.ReadAll(part)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	announced := s.files[r.PathValue("file")]
	if announced == nil || announced.length != len(content) {
		http.Error(w, "not the file that was announced", http.StatusBadRequest)
		return
	}
	announced.content = content
}

func (s *Server) completeUpload(r *http.Request) (object, refusal) {
	id := gjson.Get(r.FormValue("files"), "0.id").Str
	uploaded := s.files[id]
	if uploaded == nil || uploaded.content == nil || uploaded.isComplete {
		return nil, "file_not_found"
	}
	uploaded.isComplete = true
	return object{"files": []object{{"id": id}}}, ""
}

// canShow refuses each file once, since Slack refuses an image until it has scanned it.
func (s *Server) canShow(ids []string) bool {
	areReady := true
	for _, id := range ids {
		shown := s.files[id]
		if shown == nil || !shown.isComplete {
			return false
		}
		areReady = areReady && shown.isProcessed
		shown.isProcessed = true
	}
	return areReady
}
