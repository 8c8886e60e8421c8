"""The kernels of one substep: solve the constraints, resolve the contacts, and integrate.

The method is XPBD with a single iteration for each small step (Macklin et al. 2019, "Small Steps
in Physics Simulation"). All vertices have the same mass. No kernel writes what another of its
threads reads: constraints are launched by color, and contacts are gathered by vertex.

Lengths are in metres and velocities in metres per substep. The state is two arrays: `positions`
holds the result of the last substep, and `predicted` the positions that the current one corrects.
Their difference is the velocity.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import warp as wp

wp.set_module_options({"enable_backward": False})

# A vertex has one cloth contact each with an inner layer, its own layer and an outer layer.
CONTACT_SLOT_COUNT = 3


@dataclass(frozen=True)
class KernelConfig:
    """Dimensionless gains that are compiled into the kernels. They were set by inspection."""

    # A tack yields to cloth between its two panels: its rest height follows this fraction of its
    # current height, up to `max_tack_height_ratio` times its nominal height.
    tack_yield_fraction: float = 0.9
    max_tack_height_ratio: float = 4.0
    # A tack is straightened along the triangle's normal if its cosine to that is lower.
    min_tack_cosine: float = 0.7
    # The most negative strain, relative to the current length, that one substep corrects.
    min_strain: float = -2.0
    # The fraction of a cloth contact's depth by which each vertex moves in one substep.
    separation_fraction: float = 0.25
    # The fraction of the distance to a pin's target that a vertex covers in one substep.
    pin_stiffness: float = 0.3


KERNEL_CONFIG = KernelConfig()


@wp.struct
class SubstepParameters:
    """The settings of a `Phase`, converted to metres and substeps."""

    dt_squared: float  # square seconds
    gravity_displacement: float  # gravity times `dt_squared`
    velocity_retention: float  # the fraction of the velocity that damping leaves
    speed_limit: float
    rest_length_blend: float  # 0: edges keep their initial lengths; 1: their flat lengths
    compression_stiffness: float  # the fraction of a compression that is corrected
    friction: float
    floor_height: float
    contact_distance: float  # between two cloth surfaces


@wp.struct
class Constraint:
    """The stretching and bending constraints of an edge, or a tack.

    For an edge, `vertices` are its two ends and the two opposite vertices. The last is -1 if the
    edge does not bend, as on a boundary. A tack has a `rest_length` of 0, and `vertices` are the
    tacked vertex and the triangle that it is attached to.
    """

    vertices: wp.vec4i
    bend_weights: wp.vec4  # unit weights for which the weighted sum of positions is 0 on flat cloth
    rest_height: float  # that sum's rest value along the normal, at a crease or a tack
    bend_compliance: float  # square seconds
    stretch_compliance: float  # square seconds
    rest_length: float  # on the flat panel
    initial_length: float  # when the solver was built
    compression_scale: float  # multiplies `compression_stiffness`


@wp.struct
class BodyContact:
    """A vertex's cached contact planes, and its pin.

    A plane is (normal, offset), and the vertex is kept on its positive side. Zeros disable it.
    """

    primary_plane: wp.vec4  # from the arms for a sleeve, otherwise from the trunk and legs
    secondary_plane: wp.vec4  # from the other part of the body, or the wrist barrier
    query_position: wp.vec3  # where the vertex was when the planes were computed
    valid_radius: float  # how far it may move from there before they are computed again
    friction_scale: float  # its fabric's friction coefficient over the reference one
    pin_target: wp.vec3
    pin_axes: wp.vec3  # as in `Pins.axes`


@wp.struct
class ClothContact:
    """A vertex's contact with a point of a cloth triangle."""

    vertices: wp.vec3i  # of the triangle, or -1 if there is no contact
    weights: wp.vec3  # barycentric
    normal: wp.vec3  # points to the side on which the vertex belongs


def create_records(struct: Any, count: int) -> np.ndarray:
    """Return `count` zeroed NumPy records with the memory layout of the Warp `struct`."""
    return np.zeros(count, struct.numpy_dtype())


@wp.kernel
def color_constraints(
    constraints: wp.array[Constraint], vertex_colors: wp.array[wp.uint64], colors: wp.array[int]
) -> None:
    """Color the constraints greedily, so that no two of one color share a vertex.

    Launch a single thread. `vertex_colors` (vertices,) must be zeroed, and becomes a bit mask of
    the colors in use at each vertex. `colors` (constraints,) receives the result, from 0 to 63.
    """
    for index in range(constraints.shape[0]):
        vertices = constraints[index].vertices
        used_colors = wp.uint64(0)
        for k in range(4):
            if vertices[k] >= 0:
                used_colors = used_colors | vertex_colors[vertices[k]]
        color = int(0)
        while color < 63 and (used_colors >> wp.uint64(color)) & wp.uint64(1) != wp.uint64(0):
            color += 1
        colors[index] = color
        color_bit = wp.uint64(1) << wp.uint64(color)
        for k in range(4):
            if vertices[k] >= 0:
                vertex_colors[vertices[k]] = vertex_colors[vertices[k]] | color_bit


@wp.kernel
def solve_constraints(
    step: SubstepParameters, constraints: wp.array[Constraint], predicted: wp.array[wp.vec3]
) -> None:
    """Project each constraint once, updating `predicted` (vertices,) in place.

    Each thread takes one of `constraints`, which must share no vertex if threads run in parallel.
    Bending comes first. It is the isometric model (Bergou et al. 2006), whose curvature vector is
    linear in the positions. The edge's length is then corrected.
    """
    constraint = constraints[wp.tid()]
    a = predicted[constraint.vertices[0]]
    b = predicted[constraint.vertices[1]]
    if constraint.vertices[3] >= 0:
        c = predicted[constraint.vertices[2]]
        d = predicted[constraint.vertices[3]]
        weights = constraint.bend_weights
        curvature = weights[0] * a + weights[1] * b + weights[2] * c + weights[3] * d
        if constraint.rest_height != 0.0:
            tangent = wp.where(constraint.rest_length > 0.0, b - a, b - d)
            direction = constraint.rest_height * wp.cross(tangent, c - d)
            target_height = step.rest_length_blend * wp.abs(constraint.rest_height)
            if constraint.rest_length == 0.0:  # a tack
                height = wp.dot(curvature, wp.normalize(direction))
                target_height = wp.clamp(
                    wp.static(KERNEL_CONFIG.tack_yield_fraction) * height,
                    target_height,
                    wp.static(KERNEL_CONFIG.max_tack_height_ratio) * target_height,
                )
                if height > wp.static(KERNEL_CONFIG.min_tack_cosine) * wp.length(curvature):
                    direction = curvature
            elif wp.dot(curvature, direction) > 0.0:
                direction = curvature  # Any other direction would apply a torque to the crease.
            curvature -= target_height * wp.normalize(direction)
        curvature *= step.dt_squared / (step.dt_squared + constraint.bend_compliance)
        a = a - weights[0] * curvature
        b = b - weights[1] * curvature
        predicted[constraint.vertices[2]] = c - weights[2] * curvature
        predicted[constraint.vertices[3]] = d - weights[3] * curvature
    if constraint.rest_length > 0.0:
        edge = b - a
        target_length = wp.lerp(
            constraint.initial_length, constraint.rest_length, step.rest_length_blend
        )
        strain = 1.0 - target_length / (wp.length(edge) + 1e-9)
        # Compression is softer than tension, since cloth buckles in wrinkles finer than the mesh.
        stiffness = wp.where(
            strain > 0.0,
            step.dt_squared / (step.dt_squared + constraint.stretch_compliance),
            step.compression_stiffness * constraint.compression_scale,
        )
        a = a + edge * (0.5 * stiffness * wp.max(strain, wp.static(KERNEL_CONFIG.min_strain)))
        b = b - edge * (0.5 * stiffness * wp.max(strain, wp.static(KERNEL_CONFIG.min_strain)))
    predicted[constraint.vertices[0]] = a
    predicted[constraint.vertices[1]] = b


@wp.func
def _compute_contact_impulse(
    velocity: wp.vec3, normal: wp.vec3, depth: float, friction: float
) -> wp.vec3:
    """Return the change of `velocity` in an inelastic contact with Coulomb friction."""
    normal_speed = wp.dot(velocity, normal)
    normal_impulse = wp.clamp(-normal_speed, 0.0, depth)
    tangential_velocity = velocity - normal_speed * normal
    return normal_impulse * normal - tangential_velocity * wp.min(
        1.0, friction * normal_impulse / (wp.length(tangential_velocity) + 1e-12)
    )


@wp.func
def interpolate_triangle(
    values: wp.array[wp.vec3], vertices: wp.vec3i, weights: wp.vec3
) -> wp.vec3:
    """Return the sum of `values` at a triangle's `vertices`, times the barycentric `weights`."""
    return (
        weights[0] * values[vertices[0]]
        + weights[1] * values[vertices[1]]
        + weights[2] * values[vertices[2]]
    )


@wp.kernel
def solve_cloth_contacts(
    step: SubstepParameters,
    body_contacts: wp.array[BodyContact],
    cloth_contacts: wp.array2d[ClothContact],
    predicted: wp.array[wp.vec3],
    positions: wp.array[wp.vec3],
    position_corrections: wp.array[wp.vec3],
    velocity_corrections: wp.array[wp.vec3],
) -> None:
    """Compute each vertex's response to its `cloth_contacts` (vertices, CONTACT_SLOT_COUNT).

    A vertex takes half of each response, and the other surface's vertices take the rest through
    their own contacts. `position_corrections` (vertices,) receives the separation, which adds no
    velocity, and `velocity_corrections` (vertices,) the contact and friction impulses.
    `integrate_vertices` applies both. `body_contacts` supplies only the friction scales.
    """
    i = wp.tid()
    position_correction = wp.vec3()
    velocity_correction = wp.vec3()
    for slot in range(CONTACT_SLOT_COUNT):
        contact = cloth_contacts[i, slot]
        if contact.vertices[0] >= 0:
            point = interpolate_triangle(predicted, contact.vertices, contact.weights)
            depth = step.contact_distance - wp.dot(predicted[i] - point, contact.normal)
            if depth > 0.0:
                relative_velocity = (
                    predicted[i]
                    - positions[i]
                    - point
                    + interpolate_triangle(positions, contact.vertices, contact.weights)
                )
                friction_scale = 0.5 * (
                    body_contacts[i].friction_scale
                    + body_contacts[contact.vertices[0]].friction_scale
                )
                impulse = 0.5 * _compute_contact_impulse(
                    relative_velocity, contact.normal, depth, friction_scale * step.friction
                )
                velocity_correction += impulse
                position_correction += (
                    wp.static(KERNEL_CONFIG.separation_fraction)
                    * wp.min(depth, step.contact_distance)
                    * contact.normal
                )
    position_corrections[i] = position_correction
    velocity_corrections[i] = velocity_correction


@wp.func
def _collide_with_plane(
    plane: wp.vec4, point: wp.vec3, velocity: wp.vec3, friction: float
) -> tuple[wp.vec3, wp.vec3]:
    """Return `point` and `velocity` after a contact with `plane` (normal, offset), if any."""
    normal = wp.vec3(plane[0], plane[1], plane[2])
    depth = plane[3] - wp.dot(normal, point)
    if depth <= 0.0:
        return point, velocity
    impulse = _compute_contact_impulse(velocity, normal, depth, friction)
    return point + impulse + (depth - wp.dot(impulse, normal)) * normal, velocity + impulse


@wp.kernel
def integrate_vertices(
    step: SubstepParameters,
    body_contacts: wp.array[BodyContact],
    position_corrections: wp.array[wp.vec3],
    velocity_corrections: wp.array[wp.vec3],
    predicted: wp.array[wp.vec3],
    positions: wp.array[wp.vec3],
) -> None:
    """Finish the substep in `positions`, and predict the next one in `predicted`.

    Each vertex takes its pin's pull and the corrections from `solve_cloth_contacts`. It is then
    projected out of the floor and of its two body planes, the primary one last so that it holds
    exactly. Damping, the speed limit and gravity give the prediction. All arrays are (vertices,).
    """
    i = wp.tid()
    contact = body_contacts[i]
    pin_offset = wp.cw_mul(wp.abs(contact.pin_axes), contact.pin_target - predicted[i])
    if contact.pin_axes[1] < 0.0:
        pin_offset[1] = wp.max(pin_offset[1], 0.0)
    point = (
        predicted[i] + velocity_corrections[i] + wp.static(KERNEL_CONFIG.pin_stiffness) * pin_offset
    )
    velocity = point - positions[i]
    point += position_corrections[i]
    friction = contact.friction_scale * step.friction
    floor_plane = wp.vec4(0.0, 1.0, 0.0, step.floor_height)
    point, velocity = _collide_with_plane(floor_plane, point, velocity, friction)
    point, velocity = _collide_with_plane(contact.secondary_plane, point, velocity, friction)
    point, velocity = _collide_with_plane(contact.primary_plane, point, velocity, friction)
    velocity *= wp.min(step.velocity_retention, step.speed_limit / (wp.length(velocity) + 1e-12))
    positions[i] = point
    predicted[i] = point + velocity - wp.vec3(0.0, step.gravity_displacement, 0.0)
