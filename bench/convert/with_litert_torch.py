"""Converts one of the judge's models with litert-torch, which takes a module and no archive."""

import sys

import litert_torch
import torch

from cases import models

name, file = sys.argv[1:]
torch.manual_seed(0)
case = getattr(models, name)()
litert_torch.convert(case.module.eval(), tuple(case.inputs)).export(file)
