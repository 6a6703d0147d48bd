package main

deny contains message if {
	some resource in input.resource_changes
	"0.0.0.0/0" in resource.change.after.ingress[_].cidr_blocks
	message := sprintf("%s is open to the world", [resource.address])
}

deny contains message if {
	walk(input.planned_values.root_module, [_, resource])
	resource.type == "aws_ebs_volume"
	resource.values.size > 500
	message := sprintf("%s has %d GB", [resource.address, resource.values.size])
}

deny contains message if {
	some resource in input.resource_changes
	"delete" in resource.change.actions
	message := sprintf("%s is deleted: %s", [resource.address, resource.action_reason])
}

warn contains message if {
	some resource in input.configuration.root_module.resources
	message := sprintf("%s refers to %s", [resource.address, resource.expressions.vpc_id.references[1]])
}
