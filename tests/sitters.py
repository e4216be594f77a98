"""Simulated photographs whose shape, camera and light are known."""

from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np
from PIL import Image

from facecore import Scan
from facecore.geometry.transforms import procrustes, transform
from facecore.io.photos import write_picture_points
from facecore.landmarks import SCHEMES
from facecore.methods.photo.learner import TextureLearner
from facecore.model.files import builtin_face
from facecore.model.shape import Region
from facecore.reconstruct.portrait.albedo import albedo_of
from facecore.reconstruct.portrait.light import Lamp, encoded, from_log_opponents
from facecore.reconstruct.portrait.mask import mask_of
from facecore.reconstruct.portrait.shot import frame
from facecore.reconstruct.portrait.studio import Bust, aimed
from facecore.simulate.people import Person
from facecore.training.protocol import Example

LAMP = Lamp(np.array([1.2, 0.8, 1.8]))


@cache
def head(person, gesture=None):
    return Person.draw(builtin_face(), np.random.default_rng(person)).head(gesture)


@cache
def bust(person, gesture=None):
    model, vertices = builtin_face(), head(person, gesture).vertices
    mask, albedo = mask_of(model), albedo_of(model)
    texture = np.random.default_rng(person).normal(0, 0.5, albedo.count)
    texture[albedo.modes.shape[2] :] *= 0.2
    landmarks = dict(zip(model.landmark_names, model.landmark_anchors.at(vertices)))
    return Bust(vertices[mask.kept], mask.triangles, from_log_opponents(albedo.colours(texture)), landmarks)


@cache
def photographed(person=0, yaw=0, *, gesture=None, distance=1000, names=SCHEMES["68"]):
    lamp = Lamp(LAMP.towards * [np.cos(np.radians(4 * yaw)), 1, 1])
    photo, points = bust(person, gesture).photographed(aimed(yaw, 4, -3, distance), lamp)
    noise = np.random.default_rng(person).normal(0, 0.4, (len(names), 2))
    return photo, {name: points[name] + slip for name, slip in zip(names, noise)}


def shot(*args, **kwargs):
    return frame(*photographed(*args, **kwargs), builtin_face())


def write_photo(path, person=0, yaw=0):
    photo, points = photographed(person, yaw)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(photo.pixels).save(path)
    write_picture_points(path.with_suffix(".pts"), np.array(list(points.values())))
    return path


def shape_error(vertices, person, gesture=None):
    """Mean mm between the skin's vertices and the true ones, after the best similarity transform."""
    model = builtin_face()
    skin = model.region[mask_of(model).kept] == Region.FACE
    found, true = vertices[skin], bust(person, gesture).vertices[skin]
    return np.linalg.norm(transform(procrustes(found, true, scale=True), found) - true, axis=1).mean()


def example(person):
    face, registered = bust(person), head(person).vertices
    scan = Scan(face.vertices, face.triangles, encoded(face.albedo))
    return Example(scan, face.landmarks, registered, np.ones(len(registered), bool))


@cache
def texture_section():
    learner = TextureLearner()
    with patch.multiple("facecore.methods.photo.learner", SITTERS=2, YAWS=(0, 30)):
        section = learner.learn([learner.study(example(person)) for person in range(10, 19)], builtin_face())
    return {learner.section: {**section, "version": np.array(learner.version)}}


@cache
def textured_model():
    return replace(builtin_face(), sections=texture_section())
