package api

import (
	"fmt"
	"net/http"

	mcpauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const (
	// MCPPath is where MCP is served.
	MCPPath      = "/mcp"
	metadataPath = "/.well-known/oauth-protected-resource"
)

// routeDiscovery names the authorization server, as RFC 9728 says, for clients that cannot be given a key.
func (s *Server) routeDiscovery(mux *http.ServeMux) {
	if s.OIDC == nil {
		return
	}
	for _, resource := range []string{"", MCPPath} {
		mux.HandleFunc(metadataPath+resource, func(w http.ResponseWriter, r *http.Request) {
			mcpauth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
				Resource:               s.origin(r) + resource,
				ResourceName:           "analyst",
				AuthorizationServers:   []string{s.OIDC.Issuer},
				ScopesSupported:        s.OIDC.Scopes,
				BearerMethodsSupported: []string{"header"},
			}).ServeHTTP(w, r)
		})
	}
}

// challenge is the WWW-Authenticate header of a 401.
func (s *Server) challenge(r *http.Request) string {
	if s.OIDC == nil {
		return "Bearer"
	}
	metadata := s.origin(r) + metadataPath
	if r.URL.Path == MCPPath {
		metadata += MCPPath
	}
	return fmt.Sprintf("Bearer resource_metadata=%q", metadata)
}
