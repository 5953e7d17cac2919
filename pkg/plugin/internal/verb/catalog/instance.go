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

// references is how an instance refers to the plans and classes of one scope.
type references struct {
	*metadata
	class, plan, external, inProgress identity
}

// identity holds the ways to name one plan or class. The controller resolves ref; the user gives the others.
type identity struct{ ref, name, externalID, externalName string }

func (i *instance) referencesIn(s scope) references {
	spec := &i.Spec
	was := &i.Status.External
	now := &i.Status.InProgress
	if s == clusterScope {
		return references{
			metadata: &i.Metadata,
			class: identity{
				ref:          spec.ClusterClassRef.Name,
				name:         spec.ClusterClassName,
				externalID:   spec.ClusterClassExternalID,
				externalName: spec.ClusterClassExternalName,
			},
			plan: identity{
				ref:          spec.ClusterPlanRef.Name,
				name:         spec.ClusterPlanName,
				externalID:   spec.ClusterPlanExternalID,
				externalName: spec.ClusterPlanExternalName,
			},
			external:   identity{externalID: was.ClusterPlanExternalID, externalName: was.ClusterPlanExternalName},
			inProgress: identity{externalID: now.ClusterPlanExternalID, externalName: now.ClusterPlanExternalName},
		}
	}
	return references{
		metadata: &i.Metadata,
		class: identity{
			ref:          spec.ClassRef.Name,
			name:         spec.ClassName,
			externalID:   spec.ClassExternalID,
			externalName: spec.ClassExternalName,
		},
		plan: identity{
			ref:          spec.PlanRef.Name,
			name:         spec.PlanName,
			externalID:   spec.PlanExternalID,
			externalName: spec.PlanExternalName,
		},
		external:   identity{externalID: was.PlanExternalID, externalName: was.PlanExternalName},
		inProgress: identity{externalID: now.PlanExternalID, externalName: now.PlanExternalName},
	}
}

// identifiers returns every name and ID that is referred to, empty ones included.
func (r references) identifiers() (ids []string) {
	for _, n := range []identity{r.class, r.plan, r.external, r.inProgress} {
		ids = append(ids, n.ref, n.name, n.externalID, n.externalName)
	}
	return ids
}
