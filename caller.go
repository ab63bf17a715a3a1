package analyst

// Role is what a caller may do beyond their own work. It holds on their named warehouse only.
type Role string

// The roles.
const (
	RoleMember Role = "member"
	RoleAdmin  Role = "admin"
)

// Caller is an identity as a key or a token shows it. The same identity may have another role by another key.
type Caller struct {
	Identity
	Role Role `json:"role" enum:"member,admin"`
	// Email is set only if the OIDC issuer has verified it.
	Email string `json:"email,omitempty"`
}
