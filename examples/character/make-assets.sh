#!/usr/bin/env bash
# Stores demo/idle, demo/gait and demo/flourish on the server, all made from the sample mannequin's walk.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

keyreel-mannequin "$work/walk.keyreel"
keyreel edit "$work/walk.keyreel" trim from=0 to=0 --name demo/idle
keyreel edit "$work/walk.keyreel" retime length=1 --name demo/stride
keyreel edit demo/stride add-layer name=travel key-pose layer=travel joint=Root time=0 translation=0,0,0 \
  key-pose layer=travel joint=Root time=1 translation=0,0,1.25 bake-layers --name demo/walk
keyreel set demo/walk enable_root_motion=true
keyreel set demo/walk rate_scale=2 --name demo/run
keyreel create blend-space-1d demo/walk demo/run --name demo/gait
keyreel create montage demo/stride --name demo/flourish --set 'events=[{"name": "Flourish", "time": 0.5}]'
