"""Tables as the field's tools and portals write them."""

import csv
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import omicweave as ow
from layout_examples import EXAMPLES
from omicweave.io.containers.companions import files_of
from omicweave.io.files import expand
from omicweave.io.formats import layout_name, open_table
from omicweave.io.layouts.registry import LAYOUTS
from omicweave.io.options import InputFile
from omicweave.ledger import Ledger
from omicweave.views.assays import assay_of

TCGA, ALIQUOT = "TCGA-ZZ-0001-01", "TCGA-ZZ-0001-01A-11R-A000-07"
UUID = "000000{}-0000-0000-0000-000000000000"

# File: format, assay, shape, and one sample, feature and value.
CASES = {
    "cbio_entrez_transform/data_methylation_hm450.txt": (
        "cbioportal",
        "methylation",
        (12, 60),
        TCGA,
        "GEN0",
        0.057,
    ),
    "cbio_entrez_transform/data_mrna_log2.txt": ("cbioportal", "expression", (12, 60), TCGA, "GEN1", 8.51),
    "cbio_rsem_blank_symbols/data_mrna*": ("cbioportal", "expression", (12, 30), TCGA, "900001", 584.071),
    "diann_orientation/*": ("diann", "intensities", (12, 120), "run_PT02_Slot1-1_1", "Q9ZZA0", 16728.3),
    "firehose_two_headers/*": ("firehose", "expression", (12, 30), ALIQUOT, "GENA1|900000", 230.7201),
    "gct13/*": ("gct", None, (12, 30), "PT01", "probe_0", 7.88),
    "gistic_all_lesions_wide/*": (
        "gistic",
        "copy_number",
        (30, 8),
        "TCGA-ZZ-0000-01A",
        "Amplification Peak 3",
        2,
    ),
    "htseq_summary_rows/*": ("htseq", "counts", (12, 60), "PT01", "ENSG90000000000", 267),
    "maf/*": ("maf", "mutations", (12, 7), "PT02", "GENA2", 1),
    "maxquant_proteingroups/*": ("maxquant", "intensities", (12, 28), "PT02", "X00001", 15225644),
    "metaboanalyst_label_column/*": ("metaboanalyst", None, (12, 40), "PT02", "metabolite 0", 403.54),
    "metaboanalyst_label_row/peaks.csv": ("metaboanalyst", None, (12, 40), "PT02", "200.0/2900", 9878),
    "mothur_shared/*": ("mothur", "composition", (12, 40), "PT02", "Otu0001", 7),
    "plink_eigenvec/*": ("plink_eigenvec", None, (12, 5), "PT01", "PC1", 0.12703),
    "plink_raw/*": ("plink_raw", "genotypes", (12, 40), "PT03", "rs900000_A", 2),
    "qiime_table_tree_metadata/feature-table.tsv": (
        "qiime",
        "composition",
        (12, 20),
        "PT02",
        "asv001ef",
        1105,
    ),
    "seg/*": ("seg", "copy_number", (12, 10), "PT01", "chr3:2-3Mb", 0.3802),
}
ORIGINALS = {
    "cbio_es/data_cna_discrete.txt": ("cbioportal", "copy_number", (788, 8), "TCGA-A1-A0SB-01", "AGRN", 0),
    "cbio_es/data_expr*": ("cbioportal", "expression", (526, 6), "TCGA-A1-A0SE-01", "RPS11", 0.716),
    "cbio_es/data_meth*": ("cbioportal", "methylation", (311, 8), "TCGA-A2-A04P-01", "ATP2A1", 0.3107555),
    "diann/*": ("diann", "intensities", (40, 3502), "62_Slot1-54_1_2714", "A0A075B6I0", 37726.4),
    "gct/older*": ("gct", None, (3, 5), "DLBCL.206", "1053_at", 91.6),
    "gct/test*": ("gct", None, (96, 96), "PM7-27493-002A02-3", "10011_DYRK_Y321_IYQY[+80]IQSR", 1.03456789),
    "gistic/all*": (
        "gistic",
        "copy_number",
        (191, 16),
        "TCGA-AB-2805-03A-01D-0756-21",
        "Amplification Peak 2",
        1,
    ),
    "gistic/test*": ("cbioportal", "copy_number", (6, 6), "TCGA-02-0001-01C-01D-0182-01", "ELMO2", -1),
    "mothur/mice.shared": ("mothur", "composition", (360, 2425), "F3D1", "Otu0002", 73),
    "mq/*": (
        "maxquant",
        "intensities",
        (16, 340),
        "7SK_1",
        "A0A0A6YW67;P62984;P62983;P0CG49;P0CG50;D3YYZ2",
        18892000,
    ),
    "qiime/feature*": ("qiime", "composition", (34, 770), "L2S155", "5656d8b980bfee07e29e8fc119850901", 2),
    "qiime1/GP*": ("qiime", "composition", (28, 500), "F21Fcsw", "338272", 34),
    "salmon/*": ("merged_counts", "counts", (5, 125), "RAP1_UNINDUCED_REP1", "HRA1", 8.572),
}


def rows_of(text):
    return [line.lstrip(" ").split("| ") for line in text.splitlines()]


def save(path, rows, delimiter="\t", end="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as stream:
        csv.writer(stream, delimiter=delimiter, lineterminator=end).writerows(rows)
    return path


def example(folder, name, as_name=None):
    return save(folder / (as_name or name), rows_of(EXAMPLES[name][0]))


def read(path, **options):
    """The table, and what was dropped."""
    ledger = Ledger()
    (table,) = ow.read_views("view", path, ledger=ledger, **options).values()
    return table, set(ledger.to_frame().query("action == 'dropped'")["item"])


def check(path, form, assay, shape, sample, feature, value):
    table = ow.read(path)
    assert (layout_name(InputFile(path)), assay_of(table), table.shape) == (form, assay, shape)
    assert table.loc[sample, feature] == pytest.approx(value)
    assert set(table.dtypes) == {np.dtype(float)}


@pytest.mark.parametrize("case", CASES)
def test_cases(reference, case):
    check(next((reference / "files").glob(case)), *CASES[case])


@pytest.mark.parametrize("original", ORIGINALS)
def test_originals(shared, original):
    check(next((shared / "cases" / "real").glob(original)), *ORIGINALS[original])


def with_decimal_commas(rows):
    return [[re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


def padded(rows):
    return [row + [""] * (max(map(len, rows)) - len(row)) for row in rows]


SAVED = {
    "as written": lambda path, rows: save(path, rows),
    "commas and crlf": lambda path, rows: save(path, rows, ",", "\r\n"),
    "by a German spreadsheet": lambda path, rows: save(path, with_decimal_commas(padded(rows)), ";"),
    "title and empty rows": lambda path, rows: save(path, [["Results, March"], [], *rows, [], []]),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_however_they_are_saved(tmp_path, name, saved):
    text, form, assay, values = EXAMPLES[name]
    path = SAVED[saved](tmp_path / name, rows_of(text))
    expected = pd.DataFrame.from_dict(values, orient="index", dtype=float).rename_axis("id")
    assert layout_name(InputFile(path)) == form
    for table in (ow.read(path), ow.read(path, format=form)):
        pd.testing.assert_frame_equal(table, expected)
        assert assay_of(table) == assay


def test_every_layout_is_tested():
    tested = {own[0] for own in CASES.values()} | {own[1] for own in EXAMPLES.values()}
    assert LAYOUTS.keys() - tested == {"gdc_mirna"}  # which the next test reads


def test_gdc_downloads_are_joined_and_named_by_their_sample_sheet(tmp_path):
    for uuid, count in (("aa", "5"), ("bb", "7"), ("cc", "9")):
        header = ["miRNA_ID", "read_count", "reads_per_million_miRNA_mapped", "cross-mapped"]
        save(
            tmp_path / "download" / UUID.format(uuid) / f"{uuid}.txt", [header, ["let-7", count, "1.5", "N"]]
        )
    pattern = tmp_path / "download/*/*.txt"
    assert ow.read(pattern)["let-7"].to_dict() == {"aa": 5, "bb": 7, "cc": 9}
    sheet = [["File Name", "Sample ID"], ["bb.txt", "s1"], ["aa.txt", "s2"], ["cc.txt", "s2"]]
    save(tmp_path / "gdc_sample_sheet.2026-01-01.tsv", sheet)
    table, dropped = read(pattern)
    assert files_of(expand(pattern)[0])[1:] == [tmp_path / "gdc_sample_sheet.2026-01-01.tsv"]
    assert table["let-7"].to_dict() == {"s2": 5, "s1": 7}
    assert dropped == {str(tmp_path / "download" / UUID.format("cc") / "cc.txt")}


@pytest.mark.parametrize("name", ["report.tsv", "npx.csv", "tidy.tsv"])
def test_records_in_parquet_and_workbooks(tmp_path, name):
    records = pd.read_csv(path := example(tmp_path, name), sep="\t")
    records.to_parquet(tmp_path / "records.parquet")
    records.to_excel(tmp_path / "records.xlsx", index=False)
    for other in ("records.parquet", "records.xlsx"):
        pd.testing.assert_frame_equal(ow.read(tmp_path / other), ow.read(path))


def test_what_is_left_out_is_listed(reference):
    files = reference / "files"
    _, dropped = read(files / "htseq_summary_rows" / "counts.tsv")
    assert dropped == {
        "__no_feature",
        "__ambiguous",
        "__too_low_aQual",
        "__not_aligned",
        "__alignment_not_unique",
    }
    assert {"CON__X00028", "REV__X00029", "Intensity PT01"} < read(files / "maxquant_proteingroups/*")[1]
    assert {"SEX", "PHENOTYPE"} < read(files / "plink_raw/*")[1]


def test_choices_are_recorded_unless_stated(reference):
    for options, expected in (
        ({}, {"format", "entities", "assay"}),
        ({"format": "maf"}, {"entities", "assay"}),
    ):
        ow.read_views("maf", reference / "files/maf/*", ledger=(ledger := Ledger()), **options)
        assert set(ledger.choices()["setting"]) == expected


def test_a_long_table_gives_each_view(reference):
    views = ow.read_views("mofa", reference / "files" / "mofa_long" / "data.txt")
    assert {name: table.shape for name, table in views.items()} == {"mofa_rna": (12, 5), "mofa_prot": (12, 5)}
    assert views["mofa_rna"].loc["PT02", "GENA1_rna"] == -0.211


def test_any_long_table_is_read_by_its_columns(tmp_path):
    path = save(
        tmp_path / "long.tsv", rows_of("mouse| lipid| day| area\nm1| PC| 1| 5\nm1| PC| 2| 6\nm2| PC| 1| 7")
    )
    columns = {"entity": "Mouse", "feature": "lipid", "value": "area"}
    with pytest.raises(ow.InputError, match="for a long table, set columns"):
        ow.read(path)
    with pytest.raises(ow.InputError, match="lines 2 and 3: 'm1' has two values of 'PC'"):
        ow.read(path, columns=columns)
    views = ow.read_views("day", path, columns={**columns, "view": "day"})
    assert {name: table["PC"].to_dict() for name, table in views.items()} == {
        "day_1": {"m1": 5, "m2": 7},
        "day_2": {"m1": 6},
    }


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("s1.quant.sf", "{}/quant.sf"),
        ("s1.htseq.counts", "{}.counts.txt"),
        ("s1_ReadsPerGene.out.tab", "{}/star/ReadsPerGene.out.tab"),
    ],
)
def test_files_of_one_sample_are_joined(tmp_path, name, pattern):
    first, second = (example(tmp_path, name, pattern.format(sample)) for sample in ("WT_1", "WT_2"))
    values = next(iter(EXAMPLES[name][3].values()))
    table = ow.read(tmp_path / pattern.format("*"))
    assert (table.to_dict("index"), assay_of(table)) == ({"WT_1": values, "WT_2": values}, "counts")
    second.write_text(first.read_text().replace("G2", "G3").replace("T2", "T3"))
    with pytest.raises(ow.InputError, match=r"WT_1.* lacks '.3'.*one annotation"):
        ow.read(tmp_path / pattern.format("*"))
    example(tmp_path, "data_cna.txt", pattern.format("WT_2"))
    with pytest.raises(ow.InputError, match=r"WT_2.* does not hold one sample"):
        ow.read(tmp_path / pattern.format("*"))


def test_what_a_samples_file_does_not_list_is_zero(tmp_path):
    for sample, name in (("s1", "A"), ("s2", "B")):
        header = "#mpa_v30\n#SampleID| Metaphlan\n#clade_name| NCBI_tax_id| relative_abundance| additional"
        save(tmp_path / f"{sample}_profile.txt", rows_of(f"{header}\nk__K| 2| 100| \nk__K|s__{name}| 2|3| 1"))
        header = "Hugo_Symbol| Variant_Classification| Tumor_Sample_Barcode"
        save(tmp_path / f"{name}.maf", rows_of(f"{header}\n{name}| Nonsense_Mutation| {sample}"))
    save(tmp_path / "D.maf", rows_of(f"{header}\nA| Silent| s1"))
    save(tmp_path / "C.maf", rows_of(f"{header}\nA| Silent| s3"))
    assert ow.read(tmp_path / "*.txt").to_dict("index") == {
        "s1": {"s__A": 1, "s__B": 0},
        "s2": {"s__A": 0, "s__B": 1},
    }
    assert ow.read(tmp_path / "*.maf").T.to_dict("list") == {"s1": [1, 0], "s2": [0, 1], "s3": [0, 0]}


def test_another_quantity_can_be_named(tmp_path):
    table = ow.read(example(tmp_path, "s1.quant.sf"), columns={"value": "tpm"})
    assert (table.loc["s1", "T1"], assay_of(table)) == (2.5, "expression")
    star = example(tmp_path, "s1_ReadsPerGene.out.tab")
    assert ow.read(star, columns={"value": "forward"}).loc["s1", "G1"] == 3
    star.write_text(star.read_text().replace("\t3\t102", "\t48\t52"))
    assert ow.read(star).loc["s1", "G1"] == 100


def test_a_cbioportal_study_tells_more_in_its_other_files(tmp_path):
    path = save(tmp_path / "probes.txt", rows_of("ENTITY_STABLE_ID| NAME| OFFSET| s1\ncg1| A| 120| 0.5"))
    fields = "generic_assay_type: METHYLATION\ngeneric_entity_meta_properties: NAME,OFFSET\n"
    (tmp_path / "meta_probes.txt").write_text(fields + "data_filename: probes.txt")
    assert (ow.read(path).to_dict(), assay_of(ow.read(path))) == ({"cg1": {"s1": 0.5}}, "methylation")
    (tmp_path / "meta_study.txt").write_text("type_of_cancer: brca")
    assert files_of(path) == [path, tmp_path / "meta_probes.txt"]  # so a change to it reruns the study
    save(tmp_path / "case_lists" / "cases_sequenced.txt", [["case_list_ids: s1", "s9"]])
    assert ow.read(example(tmp_path, "mc3.txt", "data_mutations.txt"))["A"].to_dict() == {
        "s1": 1,
        "s2": 0,
        "s9": 0,
    }


def test_what_a_file_says_of_its_samples_serves_as_annotation(reference, tmp_path):
    def traits(path):
        grid = open_table(InputFile(path), as_text=True)
        return {(grid.rows[row], grid.columns[column]): text for row, column, text in grid.words.to_numpy()}

    files = reference / "files"
    assert traits(files / "metaboanalyst_label_row" / "peaks.csv")["PT02", "Label"] == "WT"
    assert set(traits(files / "metaboanalyst_label_column" / "concentrations.csv")) == {
        (f"PT{number:02}", "Group") for number in range(1, 13)
    }
    assert traits(files / "gct13" / "data.gct")["PT02", "cell_line"] == "LINE2"
    series = traits(example(tmp_path, "GSE1_series_matrix.txt"))
    assert series == {("GSM1", "grade"): "II", ("GSM1", "age"): "50", ("GSM2", "age"): "61"}
    plink = traits(example(tmp_path, "families.raw"))
    assert plink == {
        ("f1_1", "SEX"): "1",
        ("f2_1", "SEX"): "2",
        ("f2_1", "PHENOTYPE"): "2",
        ("f2_2", "PHENOTYPE"): "1",
    }


def test_a_header_is_found_below_megabytes_of_comments(tmp_path):
    rows = rows_of(EXAMPLES["GSE1_series_matrix.txt"][0])
    path = save(tmp_path / "GSE1.txt", [["!Sample_protocol", "x" * 2000, "y" * 2000]] * 300 + rows)
    assert ow.read(path).shape == (2, 2)


REFUSED = {
    "unknown format": (
        "HiSeqV2",
        "",
        "",
        {"format": "xenna"},
        "format cannot be 'xenna'. Use one of .*maf.*xena",
    ),
    "wrong format": ("HiSeqV2", "", "", {"format": "maf"}, "this format's column for the feature"),
    "wrong quantity": (
        "s1.quant.sf",
        "",
        "",
        {"columns": {"value": "FPKM"}},
        "no column of 'FPKM'.*'NumReads'",
    ),
    "wrong role": ("tidy.tsv", "", "", {"columns": {"gene": "gene"}}, "columns cannot be"),
    "cut gct": ("old.gct", "2\t2\n", "9\t2\n", {}, "does not have the 9 rows and 2 samples"),
    "series without values": ("GSE1_series_matrix.txt", r"\d_at.*\n", "", {}, "supplementary files"),
    "unannotated maf": ("cohort.maf", "Variant_Classification", "Allele", {}, "column for the effect"),
    "unknown classes": (
        "mc3.txt",
        r"stop_gained|synonymous_variant",
        "SNP",
        {},
        "do not tell the silent ones",
    ),
    "reversed segment": ("cohort.seg", "250001", "2500001", {}, "line 3: no segment can run from 2500001 to"),
    "huge segment": ("cohort.seg", "1600000", "1e18", {}, "start and end in bases"),
    "word in records": ("tidy.tsv", "6", "six", {}, "line 4 .*'six' is not a number"),
    "thousands": ("merged_by_r.txt", "\t5\t", "\t1.329\t", {}, "may mark decimals or thousands"),
    "no sample": ("cohort.maf", "\ts2\t", "\t\t", {}, "line 6 names no sample"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_faults_are_named(tmp_path, fault):
    name, old, new, options, message = REFUSED[fault]
    path = example(tmp_path, name)
    path.write_text(re.sub(old, new, path.read_text()))
    with pytest.raises(ow.InputError, match=message):
        ow.read(path, **options)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_file_that_is_cut_short_never_crashes(tmp_path, name):
    rows = rows_of(EXAMPLES[name][0])
    for count in range(1, len(rows)):
        for cut in (rows[:count], [*rows[:count], rows[count][:2]]):
            with suppress(ow.InputError):
                assert isinstance(ow.read(save(tmp_path / name, cut), format=EXAMPLES[name][1]), pd.DataFrame)


def test_stated_options_beat_a_layout(tmp_path):
    path = example(tmp_path, "all_data_by_genes.txt")
    assert list(ow.read(path, entities="rows").index) == ["A", "B"]
    assert list(ow.read(path, id_column="Cytoband").columns) == ["1p36.33", "1q21"]
    table = ow.read(path, format="table")
    assert (list(table.columns), assay_of(table)) == (["Gene ID", "Cytoband", "s1", "s2"], None)


@pytest.mark.parametrize(
    "text",
    [
        "OTU_ID| Kingdom| Phylum\no1| Bacteria| Firmicutes\no2| Bacteria| Firmicutes",
        "Hugo_Symbol| pathway| role\nA| WNT| driver\nB| WNT| none",
        "sample| gene| count\ns1| A| 5\ns2| B| 6",
        "sample| TP53| MYC\nTCGA-ZZ-0001| 1| 2\nTCGA-ZZ-0002| 3| 4",
    ],
)
def test_lookalikes_have_no_layout(tmp_path, text):
    assert layout_name(InputFile(save(tmp_path / "table.tsv", rows_of(text)))) is None


def measurements(samples, features):
    values = np.random.default_rng(0).normal(size=(len(samples), features))
    return pd.DataFrame(values, samples, [f"g{number}" for number in range(features)])


def test_annotation_columns_are_no_samples(tmp_path):
    table = measurements(["Case", "GC", "Control", "Sample", "Patient"], 30)
    notes = {"biotype": "coding", "EntrezID": range(30), "chr": 1, "pos": range(30)}
    turned = pd.DataFrame(notes, table.columns).join(table.T).assign(baseMean=1.5, padj=0.5)
    turned.loc["N_noFeature"] = turned.loc["Total"] = turned.iloc[0]
    turned.sort_index().to_csv(tmp_path / "table.csv", index_label="gene")
    found, dropped = read(tmp_path / "table.csv", entities="columns")
    assert (list(found.index), set(found)) == (list(table.index), set(table))
    assert dropped == {*notes, "baseMean", "padj", "N_noFeature", "Total"}


@pytest.mark.parametrize("entities", ["rows", "columns"])
def test_classes_and_summaries_are_no_features(tmp_path, entities):
    table = measurements(list("abcdef"), 30).assign(
        MAX=1.5, g30=1.5, tissue=list("xxxyyy"), Class=[0, 1] * 3, Mean=2, SD=1
    )
    (table if entities == "rows" else table.T).to_csv(path := tmp_path / "table.csv")
    found, dropped = read(path, entities=entities)
    assert (dropped, found.shape) == ({"tissue", "Class", "Mean", "SD"}, (6, 32))
    assert "tissue" in read(path, entities=entities, categorical="tissue")[0]


def test_summary_rows_are_no_samples(tmp_path):
    measurements(["SD", "b", "c", "Average", "sd"], 3).to_csv(tmp_path / "table.csv")
    assert list(ow.read(tmp_path / "table.csv").index) == ["SD", "b", "c"]


def test_a_table_of_mixed_variables_keeps_its_classes(tmp_path):
    table = measurements(list("abcdef"), 5).assign(sex=list("ffmmfm"), subtype=list("xxxyyy"))
    table.to_csv(tmp_path / "clinical.csv")
    assert list(ow.read(tmp_path / "clinical.csv")) == list(table)


def test_a_binary_file_is_called_so(tmp_path):
    (tmp_path / "cells.loom").write_bytes(b"\x93NUMPY\x01\x00v\x00")
    with pytest.raises(ow.InputError, match="is a binary file") as error:
        ow.read(tmp_path / "cells.loom")
    assert "UTF-8" not in str(error.value)


def test_a_header_that_is_repeated_among_the_rows_is_skipped(tmp_path):
    header = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
    (tmp_path / "quant.sf").write_text(f"{header}t1\t9\t8\t1.5\t4\n{header}t2\t9\t8\t2.5\t7\n")
    assert ow.read(tmp_path / "quant.sf").iloc[0].to_dict() == {"t1": 4, "t2": 7}


def test_gistics_scores_are_refused_for_having_no_samples(tmp_path):
    (tmp_path / "scores.gistic").write_text("Type\tChromosome\tStart\tEnd\tG-score\nAmp\t1\t5\t9\t0.2\n")
    with pytest.raises(ow.InputError, match="no samples"):
        ow.read(tmp_path / "scores.gistic")


def test_distances_under_a_portals_header_are_distances(tmp_path):
    points, ids = np.random.default_rng(0).normal(size=(30, 1)), [f"TCGA-ZZ-{n:04}" for n in range(30)]
    pd.DataFrame(abs(points - points.T), ids, ids).rename_axis("sample").to_csv(tmp_path / "far.csv")
    assert isinstance(ow.read(tmp_path / "far.csv"), ow.Distances)
