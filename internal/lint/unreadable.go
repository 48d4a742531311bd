package lint

var unreadable = Rule{"unreadable", "The file cannot be read as text.", func(p *pass) {
	if p.layer.Unreadable != nil {
		fault, _ := p.layer.Fault()
		p.report(Error, fault.Remark)
	}
}}
