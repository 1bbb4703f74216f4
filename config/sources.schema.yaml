# The `source:` of each study that downloads, as JSON Schema by source name. See docs/downloads.md.

brca_proteins:
  description: Protein levels and subtypes of TCGA's breast cancer patients, from the MDS/MFA authors.
  type: object
  additionalProperties: false
  required: [name]
  properties:
    name: {const: brca_proteins}
    authors_url: &authors_url
      description: The folder of the MDS/MFA authors' files.
      type: string
      pattern: &http "^https?://"
      default: https://raw.githubusercontent.com/AudreH/intTreeNet/1de461af2d2a7c0c723077ae348aa5930be6e0eb
    proteins_md5:
      description: The checksum of prot_BRCA.RData.
      type: string
      pattern: &md5 "^[0-9a-f]{32}$"
      default: 2b096ea0167b84d8b02a7d81b99b456f
    subtypes_md5: &subtypes_md5
      description: The checksum of aims_subtypes.txt.
      type: string
      pattern: *md5
      default: 11c0a111647f6586db00bacf15833ac8
    protein_shape: &shape
      description: The proteins and the samples that the table must have.
      type: array
      items: &count {type: integer, minimum: 1}
      minItems: 2
      maxItems: 2
      default: [226, 937]
    parallel: &parallel
      description: How many files are downloaded at a time.
      type: integer
      minimum: 1
      maximum: 32
      default: 4
    attempts: &attempts
      description: How often in a row a request may fail without bringing anything new.
      type: integer
      minimum: 1
      maximum: 100
      default: 8
    first_wait: &first_wait
      description: Seconds before the second attempt. Each further wait is twice as long, up to five minutes.
      type: number
      minimum: 0
      default: 1

firehose:
  description: Four omics of TCGA's breast cancer patients, from the Broad Institute's Firehose run of 2016-01-28.
  type: object
  additionalProperties: false
  required: [name]
  properties:
    name: {const: firehose}
    url:
      description: The folder of the archives.
      type: string
      pattern: *http
      default: https://gdac.broadinstitute.org/runs/stddata__2016_01_28/data/BRCA/20160128
    protein_archive:
      description: The name of the RPPA archive.
      type: string
      default: gdac.broadinstitute.org_BRCA.Merge_protein_exp__mda_rppa_core__mdanderson_org__Level_3__protein_normalization__data.Level_3.2016012800.0.0.tar.gz
    mirna_archive:
      description: The name of the archive of miRNA counts.
      type: string
      default: gdac.broadinstitute.org_BRCA.Merge_mirnaseq__illuminahiseq_mirnaseq__bcgsc_ca__Level_3__miR_gene_expression__data.Level_3.2016012800.0.0.tar.gz
    mrna_archive:
      description: The name of the archive of gene expression, in normalised or raw counts.
      type: string
      default: gdac.broadinstitute.org_BRCA.Merge_rnaseqv2__illuminahiseq_rnaseqv2__unc_edu__Level_3__RSEM_genes_normalized__data.Level_3.2016012800.0.0.tar.gz
    methylation_archive:
      description: The name of the archive of methylation beta values.
      type: string
      default: gdac.broadinstitute.org_BRCA.Merge_methylation__humanmethylation27__jhu_usc_edu__Level_3__within_bioassay_data_set_function__data.Level_3.2016012800.0.0.tar.gz
    protein_shape: *shape
    mirna_shape:
      <<: *shape
      description: The miRNAs and the samples that the archive must have.
      default: [1046, 849]
    mrna_shape:
      <<: *shape
      description: The genes, unnamed ones included, and the samples that the archive must have.
      default: [20531, 1212]
    methylation_shape:
      <<: *shape
      description: The sites and the samples that the archive must have.
      default: [27578, 343]
    authors_url: *authors_url
    subtypes_md5: *subtypes_md5
    parallel: *parallel
    attempts: *attempts
    first_wait: *first_wait

mouse_atlas:
  description: Single cells of the mouse gastrulation atlas (Pijuan-Sala et al. 2019).
  type: object
  additionalProperties: false
  required: [name]
  properties:
    name: {const: mouse_atlas}
    hub_url:
      description: The folder of ExperimentHub's .rds files, a few for each sample. It is tried first.
      type: string
      pattern: *http
      default: https://mghp.osn.xsede.org/bir190004-bucket01/ExperimentHub/MouseGastrulationData/atlas/1.0.0
    lab_url:
      description: The folder of the lab's text files, which hold the whole atlas in 1.5 GB.
      type: string
      pattern: *http
      default: https://content.cruk.cam.ac.uk/jmlab/atlas_data
    samples:
      description: The atlas's samples to read. The default is stage E6.5.
      type: array
      items: *count
      minItems: 1
      uniqueItems: true
      default: [1, 5, 18]
    sample_cells:
      description: The cells that each of `samples` must have.
      type: array
      items: *count
      default: [360, 1207, 2130]
    genes:
      <<: *count
      description: The genes that the atlas must have.
      default: 29452
    atlas_cells:
      <<: *count
      description: The cells that the lab's text files must have.
      default: 139331
    authors_url: *authors_url
    y_genes_md5:
      description: The checksum of Y_genes_mouse.txt.
      type: string
      pattern: *md5
      default: "015af68ae45f37cc416e6b1154dfe164"
    parallel: *parallel
    attempts: *attempts
    first_wait: *first_wait

gdc:
  description: A cohort of NCI's Genomic Data Commons; by default, paired mRNA and miRNA counts of tumours and healthy tissue.
  type: object
  additionalProperties: false
  required: [name, projects]
  properties:
    name: {const: gdc}
    url:
      description: The address of the API.
      type: string
      pattern: *http
      default: https://api.gdc.cancer.gov
    projects:
      description: The projects of the cohort. Names and values are spelt as in GDC's portal.
      type: array
      minItems: 1
      items:
        type: object
        additionalProperties: false
        required: [id]
        properties:
          id: {type: string, description: "The project, such as TCGA-LUAD."}
          primary_site: {type: string, description: Keep only the cases with this primary site.}
          disease_type: {type: string, description: Keep only the cases with this disease type.}
    per_patient:
      description: Take these assays of one tumour of each patient instead, with survival and clinical data.
      type: array
      minItems: 1
      uniqueItems: true
      items: {enum: [mrna, mirna, methylation, copy_number, mutations]}
    manifest:
      description: A copy of an earlier run's manifest.tsv, to use in place of GDC's present listing.
      type: string
    page_size:
      <<: *count
      description: How many files or cases one request lists.
      default: 500
    genes:
      <<: *count
      description: The genes that each STAR file must have. The default is that of GENCODE v36.
      default: 60660
    mirnas:
      <<: *count
      description: The miRNAs that each file must have. The default is that of miRBase 21.
      default: 1881
    parallel: *parallel
    attempts: *attempts
    first_wait: *first_wait
