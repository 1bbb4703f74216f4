$schema: https://json-schema.org/draft/2020-12/schema
description: The configuration of omicweave. README.md explains each setting.
type: object
additionalProperties: false
properties:
  seed: {$ref: "#/$defs/seed"}
  mirror: {type: [string, "null"]}
  downloads: {$ref: "#/$defs/path"}
  studies:
    type: object
    additionalProperties: {$ref: "#/$defs/study"}

$defs:
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  path: {type: string, minLength: 1}
  count: {type: integer, minimum: 1}
  names: {type: array, items: {type: string}}
  columns: {type: array, uniqueItems: true, items: {type: string}}
  features:
    description: Feature names, or a file with one name a line.
    type: [array, string]
    items: {type: string}

  annotation: &annotation
    description: A path, or a path with options. docs/inputs.md explains them.
    type: [string, object]
    minLength: 1
    additionalProperties: false
    required: [path]
    properties:
      <<: &annotation_file
        path: {$ref: "#/$defs/path"}
        format: {}   # one of omicweave.io.annotation_files.ANNOTATION_FORMATS
        samples: {$ref: "#/$defs/path"}
        entities: {enum: [rows, columns]}
        id_column: {type: string}
        decimal: {enum: [".", ","]}
        missing_values: {$ref: "#/$defs/names"}
        sheet: {type: string}
        modality: {type: string}
      variables: {$ref: "#/$defs/names"}
  end_point: &end_point
    <<: *annotation
    properties:
      <<: *annotation_file
      name: {type: string, minLength: 1}
      unit: {type: string, minLength: 1}
      time: {type: [string, array], minItems: 1, maxItems: 2, items: {type: string}}
      event: {type: string}
    dependentRequired: {time: [event], event: [time]}
  survival:
    description: One end point, or a list of them.
    <<: *end_point
    type: [string, object, array]
    minItems: 1
    items: {$ref: "#/$defs/end_point"}

  cohort:
    description: Other samples, on which a study's clusters are validated.
    type: object
    additionalProperties: false
    required: [views]
    properties:
      views:
        type: object
        minProperties: 1
        additionalProperties: {$ref: "#/$defs/view_or_path"}
      match: {enum: [exact, sample, patient]}
      labels: {$ref: "#/$defs/annotation"}
      clinical: {$ref: "#/$defs/annotation"}
      survival: {$ref: "#/$defs/survival"}
      remove: {$ref: "#/$defs/columns"}
      adjust: {$ref: "#/$defs/columns"}

  study:
    type: object
    additionalProperties: false
    required: [views]
    properties:
      title: {type: string}
      noun: {type: string, pattern: '\S', examples: [patient], maxLength: 40}
      seed: {$ref: "#/$defs/seed"}
      source:
        description: Checked against the schema of its name, below or in sources.schema.yaml.
        type: object
        required: [name]
      views:
        type: object
        minProperties: 1
        additionalProperties: {$ref: "#/$defs/view"}
      match: {enum: [exact, sample, patient], default: exact}
      labels: {$ref: "#/$defs/annotation"}
      clinical: {$ref: "#/$defs/annotation"}
      batch: {$ref: "#/$defs/columns"}
      remove: {$ref: "#/$defs/columns"}
      survival: {$ref: "#/$defs/survival"}
      adjust: {$ref: "#/$defs/columns"}
      gene_sets: {type: [string, array], minLength: 1, minItems: 1, items: {$ref: "#/$defs/path"}}
      validate:
        type: object
        minProperties: 1
        propertyNames: {pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$", examples: [second_cohort]}
        additionalProperties: {$ref: "#/$defs/cohort"}
      compare:
        type: object
        additionalProperties: false
        default: {}
        properties:
          routes: {type: array, uniqueItems: true, items: {enum: [mfa, kernel]}, default: [mfa]}
          recipe: {enum: [robust, published], default: robust}
          tree_distance: {enum: [auto, robinson_foulds, path, cophenetic]}
          outgroup: {type: [string, integer, array], minItems: 1, items: {type: [string, integer]}}
          groups:
            anyOf: [{enum: [auto, dynamic]}, {$ref: "#/$defs/count"}]
            default: auto
          mds_axes: {$ref: "#/$defs/count"}
          mfa_axes: {$ref: "#/$defs/count"}
          scale: {type: boolean}
          kernel_weights: {$ref: "#/$defs/kernel_weights", default: full}
      methods:
        description: The choices come from omicweave.fusion.registry.
        type: array
        uniqueItems: true
        default: [weave]
      clusters:
        type: [integer, array, "null"]
        minimum: 2
        minItems: 1
        items: {type: integer, minimum: 2}
        default: null
      options:
        description: Method -> its options, whose schemas come from omicweave.fusion.registry.
        type: object
        additionalProperties: false
        default: {}
      stability: {type: integer, minimum: 0, maximum: 1000, default: 20}
      predict:
        type: object
        minProperties: 1
        additionalProperties: {$ref: "#/$defs/path"}
      paper_figures: {enum: [sim_trees, sim_networks, brca_networks, brca_trees, mouse_embryo, lung]}

  kernel_weights: {enum: [full, sparse, statis, average]}

  view: &view
    type: object
    additionalProperties: false
    required: [path]
    properties:
      path: {$ref: "#/$defs/path"}
      # Reading: docs/inputs.md
      kind: {enum: [table, tree, network, distance, kernel]}
      entities: {enum: [rows, columns]}
      id_column: {type: string}
      decimal: {enum: [".", ","]}
      missing_values: {$ref: "#/$defs/names"}
      categorical: {$ref: "#/$defs/names"}
      sheet: {type: string}
      layer: {type: string}
      modality: {type: string}
      format: {}      # one of omicweave.io.formats.FORMATS
      columns: {type: object, additionalProperties: {type: string}}
      weights: {enum: [length, strength, ignore]}
      directed: {type: boolean}
      # Preprocessing and building: README.md
      assay: {}       # one of omicweave.views.assays.ASSAYS
      transform: {}   # one of omicweave.preprocess.transforms.TRANSFORMS
      missing: {enum: [mean, low, drop_features, drop_samples, refuse]}
      keep_features: {$ref: "#/$defs/features"}
      exclude_features: {$ref: "#/$defs/features"}
      min_mean: {type: number}
      variable_fdr: {type: number, exclusiveMinimum: 0, maximum: 1}
      top_features: {$ref: "#/$defs/count"}
      axes: {type: integer, minimum: 0}
      remove: {$ref: "#/$defs/columns"}
      build: {enum: [tree, network]}
      linkage: {enum: [ward, complete, average, single]}
      # One view for each group of samples: README.md
      split_by: {type: string}
      annotations: {$ref: "#/$defs/path"}
      size_factors: {type: string}
      exclude_samples: {type: string}
      top_markers: {$ref: "#/$defs/count"}
      contrast: {enum: [mean, sum]}
      skip_groups: {$ref: "#/$defs/names"}
      edges: {type: [integer, string], minimum: 1, pattern: ^bic$, examples: [bic, 100]}
    dependentRequired:
      annotations: [split_by]
      size_factors: [split_by]
      exclude_samples: [split_by]
      top_markers: [split_by]
      contrast: [top_markers]
      skip_groups: [split_by]
      edges: [split_by, build]
  view_or_path: {<<: *view, type: [string, object], minLength: 1}

  # The sources that need no download.
  sources:
    simulated_tables:
      type: object
      additionalProperties: false
      properties:
        <<: &simulation
          name: {type: string}
          draws: {enum: [published, independent], default: independent}
          individuals: {type: integer, minimum: 10, maximum: 100000, default: 100}
          classes: {type: array, minItems: 1, items: {type: integer, minimum: 2}, default: [4, 3, 5]}
          replicates: {type: integer, minimum: 1, default: 3}
        features: {type: integer, minimum: 1, default: 1000}
    simulated_networks:
      type: object
      additionalProperties: false
      properties:
        <<: *simulation
        within: {type: number, minimum: 0, maximum: 1, default: 0.8}
        between: {type: number, minimum: 0, maximum: 1, default: 0.05}
    wisconsin: &bundled
      type: object
      additionalProperties: false
      properties:
        name: {type: string}
    pbmc: *bundled
    simulated_cohort: *bundled
