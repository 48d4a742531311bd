package lsp

import (
	"errors"
	"slices"
	"strconv"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// grant is an offer of the last run. It stands until one of its files changes.
type grant struct {
	analysis.Offer
	id       string
	agent    policy.Agent
	rewrites []analysis.Rewrite
}

// offeredGrant is a grant in a run's result. The client makes the edit, then runs any command.
type offeredGrant struct {
	Title     string                  `json:"title"`
	Why       string                  `json:"why,omitzero"`
	Overrides []string                `json:"overrides,omitzero"`
	Edit      *protocol.WorkspaceEdit `json:"edit"`
	Command   protocol.Command        `json:"command,omitzero"`
}

// keepGrants replaces those of the run before.
func (s *server) keepGrants(subject *analysis.Subject, offers []analysis.Offer) (grants []grant) {
	for _, offer := range offers {
		if rewrites, err := subject.Rewrites(offer.Remedy); err == nil {
			grants = append(grants, grant{offer, newToken(), subject.Policy.Agent, rewrites})
		}
	}
	s.grants.Store(&grants)
	return grants
}

func (s *server) offerGrants(v *view, grants []grant) (offered []offeredGrant) {
	for _, g := range grants {
		if !allHold(v, g.rewrites) {
			continue
		}
		one := offeredGrant{Title: text.Printable(g.Title), Why: g.Why, Overrides: g.Overrides, Edit: s.workspaceEdit(v, g.rewrites)}
		if len(g.Folders) > 0 {
			one.Command = argument{Grant: g.id}.command("Create its folders", "prepareGrant")
		}
		offered = append(offered, one)
	}
	return offered
}

func (m *menu) addGrants() {
	grants := of(m.grants.Load())
	if len(grants) == 0 || grants[0].agent != m.Policy.Agent {
		return
	}
	for _, offered := range m.offerGrants(m.view, grants) {
		m.actions = append(m.actions, protocol.CodeAction{
			Title: offered.Title, Kind: new(protocol.CodeActionKindQuickFix), Edit: offered.Edit, Command: offered.Command,
		})
	}
}

// prepareGrant takes an id and not the folders, so that no call names a path.
func (c *invocation) prepareGrant() (done, error) {
	grants := of(c.grants.Load())
	index := slices.IndexFunc(grants, func(g grant) bool { return g.id == c.Grant })
	if index < 0 {
		return done{}, errors.New("that grant is from an earlier run")
	}
	defer c.current()
	return done{}, grants[index].Prepare()
}

// askAboutGrants numbers the grants, because buttons are too narrow for their titles.
func (s *server) askAboutGrants(grants []grant) {
	if len(grants) == 0 {
		return
	}
	message, buttons := "The sandbox blocked the command. "+inert(grants[0].Title)+"?", []string{"Apply"}
	if len(grants) > 1 {
		message, buttons = "The sandbox blocked the command. Change the config?", nil
		for i, g := range grants {
			number := strconv.Itoa(i + 1)
			message, buttons = message+"\n("+number+") "+inert(g.Title)+".", append(buttons, "Apply "+number)
		}
	}
	picked, _ := s.choose(s.ctx, protocol.MessageTypeInfo, message, append(buttons, "Not now")...) // no answer is a no
	if picked < 0 || picked >= len(grants) {
		return
	}
	err := s.applyEdit(s.ctx, grants[picked].Title, grants[picked].rewrites...)
	if err == nil {
		err = grants[picked].Prepare()
	}
	if err != nil {
		s.tell(protocol.MessageTypeError, inert("The grant was not applied: "+err.Error()))
	}
}
