"""The choice of a device, with PyTorch's view of the cards mocked. Nothing here runs on a GPU."""

import warnings

import pytest
import torch

import omicweave as ow
from cohorts import cohort
from omicweave.fusion.devices import working_device
from omicweave.fusion.nglf import fusion as nglf
from omicweave.fusion.nglf.network import Samples
from omicweave.io.results import read_table
from studies import analyse

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
TOO_OLD = RuntimeError("CUDA error: no kernel image is available for execution on the device\nSearch for ...")


@pytest.fixture
def cards(monkeypatch):
    """Show PyTorch some cards, whose work the CPU does; returns the devices that training asks for."""
    ones, trained_on = torch.ones, []

    def samples(points, device, spread):
        trained_on.append(device)
        return Samples(points, "cpu", spread)

    def install(count, fault=None):
        def ones_on_card(*shape, device=None, **options):
            if fault and str(device).startswith("cuda"):
                warnings.warn("Found GPU0, which is of cuda capability 6.1", stacklevel=1)
                raise fault
            return ones(*shape, **options)

        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch, "ones", ones_on_card)
        monkeypatch.setattr(nglf, "Samples", samples)
        return trained_on

    return install


@pytest.mark.parametrize(
    ("count", "asked", "used"),
    [
        (0, "auto", "cpu"),
        (1, "auto", "cuda"),
        (1, "cpu", "cpu"),
        (1, "cuda", "cuda"),
        (2, "cuda:1", "cuda:1"),
    ],
)
def test_a_working_device_is_used_without_a_note(cards, count, asked, used):
    cards(count)
    assert working_device(asked) == (used, [])


@pytest.mark.parametrize("fault", [TOO_OLD, torch.cuda.DeferredCudaCallError("no kernel image")])
def test_auto_passes_over_a_card_that_does_not_work(cards, fault):
    trained_on = cards(1, fault)
    fusion = ow.fuse(cohort()[0], "nglf", 3, epochs=2)
    ow.stability(fusion, 1)
    assert set(trained_on) == {fusion.options["device"]} == {"cpu"}
    (note,) = fusion.notes
    assert note.startswith("The CPU was used")
    assert "no kernel image" in note
    assert "\n" not in note


@pytest.mark.parametrize(
    ("count", "asked", "message"),
    [
        (
            1,
            "cuda",
            r"'cuda' does not work \(CUDA error: no kernel image .*\)\. Set device to cpu, or install",
        ),
        (1, "cuda:1", "no device 'cuda:1' here. Set device to auto or cpu or cuda:0"),
        (0, "cuda", "no device 'cuda' here. Set device to auto or cpu, or install"),
    ],
)
def test_a_named_card_must_be_there_and_work(cards, count, asked, message):
    cards(count, TOO_OLD)
    with pytest.raises(ow.InputError, match=message):
        ow.fuse(cohort()[0], "nglf", 3, device=asked)


@pytest.mark.parametrize(
    ("count", "used", "notes"),
    [(1, "cuda", ["The job has one GPU, which was used in place of cuda:1."]), (2, "cuda:1", [])],
)
def test_a_job_with_one_card_uses_it_whatever_its_number(cards, tmp_path, count, used, notes):
    trained_on = cards(count)
    cohort()[0]["a"].to_csv(tmp_path / "a.csv")
    study = {"views": {"a": {"path": str(tmp_path / "a.csv")}}, "compare": {"routes": []}, "clusters": 3}
    options = {"nglf": {"device": "cuda:1", "epochs": 2}}
    analyse(tmp_path / "s", study | {"methods": ["nglf"], "options": options, "stability": 1})
    assert set(trained_on) == {used}
    assert read_table(tmp_path / "s/fusion/nglf/notes.tsv")["note"].tolist() == notes
    stated = read_table(tmp_path / "s/fusion/nglf/options.tsv")["option"].tolist()
    assert stated == ["epochs", "learning_rate", "restarts", "scale"]
