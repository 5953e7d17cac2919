package catalog

// instance is the part of a ServiceInstance that names plans and classes, in both spellings.
type instance struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		ClusterClassRef          localRef `json:"clusterServiceClassRef"`
		ClusterClassName         string   `json:"clusterServiceClassName"`
		ClusterClassExternalID   string   `json:"clusterServiceClassExternalID"`
		ClusterClassExternalName string   `json:"clusterServiceClassExternalName"`
		ClusterPlanRef           localRef `json:"clusterServicePlanRef"`
		ClusterPlanName          string   `json:"clusterServicePlanName"`
		ClusterPlanExternalID    string   `json:"clusterServicePlanExternalID"`
		ClusterPlanExternalName  string   `json:"clusterServicePlanExternalName"`

		ClassRef          localRef `json:"serviceClassRef"`
		ClassName         string   `json:"serviceClassName"`
		ClassExternalID   string   `json:"serviceClassExternalID"`
		ClassExternalName string   `json:"serviceClassExternalName"`
		PlanRef           localRef `json:"servicePlanRef"`
		PlanName          string   `json:"servicePlanName"`
		PlanExternalID    string   `json:"servicePlanExternalID"`
		PlanExternalName  string   `json:"servicePlanExternalName"`
	} `json:"spec"`
	Status struct {
		External   properties `json:"externalProperties"`
		InProgress properties `json:"inProgressProperties"`
	} `json:"status"`
}

type properties struct {
	ClusterPlanExternalID   string `json:"clusterServicePlanExternalID"`
	ClusterPlanExternalName string `json:"clusterServicePlanExternalName"`
	PlanExternalID          string `json:"servicePlanExternalID"`
	PlanExternalName        string `json:"servicePlanExternalName"`
}

// claim is what an instance says about one scope's plans and classes.
type claim struct {
	*metadata
	class, plan, external, inProgress naming
}

// naming is the ways to name one plan or class: ref is resolved by the controller, and the others are asked for.
type naming struct{ ref, name, externalID, externalName string }

func (i *instance) claimOn(s scope) claim {
	spec, was, now := &i.Spec, &i.Status.External, &i.Status.InProgress
	if s == clusterScope {
		return claim{
			metadata:   &i.Metadata,
			class:      naming{spec.ClusterClassRef.Name, spec.ClusterClassName, spec.ClusterClassExternalID, spec.ClusterClassExternalName},
			plan:       naming{spec.ClusterPlanRef.Name, spec.ClusterPlanName, spec.ClusterPlanExternalID, spec.ClusterPlanExternalName},
			external:   naming{externalID: was.ClusterPlanExternalID, externalName: was.ClusterPlanExternalName},
			inProgress: naming{externalID: now.ClusterPlanExternalID, externalName: now.ClusterPlanExternalName},
		}
	}
	return claim{
		metadata:   &i.Metadata,
		class:      naming{spec.ClassRef.Name, spec.ClassName, spec.ClassExternalID, spec.ClassExternalName},
		plan:       naming{spec.PlanRef.Name, spec.PlanName, spec.PlanExternalID, spec.PlanExternalName},
		external:   naming{externalID: was.PlanExternalID, externalName: was.PlanExternalName},
		inProgress: naming{externalID: now.PlanExternalID, externalName: now.PlanExternalName},
	}
}

// words returns every name and ID in the claim.
func (c claim) words() (words []string) {
	for _, n := range []naming{c.class, c.plan, c.external, c.inProgress} {
		words = append(words, n.ref, n.name, n.externalID, n.externalName)
	}
	return words
}
