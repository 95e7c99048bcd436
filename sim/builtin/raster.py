"""The rasteriser's Numba kernels.

Pixels are 32-bit words, 0x00BBGGRR. `origin` (3,) is the camera's position in the world frame.
`projection` (3, 4) maps world points to depth * (u, v, 1). `rays` (3, 3) is the inverse of its
left block, and maps (u, v, 1) to a world direction.

The kernels use only scalar loops, which keeps their compilation to a few seconds.
"""

import math

import numpy as np
from numpy import float32

from drone_nav.geometry.frames import Array
from drone_nav.geometry.jit import compile_kernel

NEAR_M = 0.01
AMBIENT = 0.62
TEXELS_PER_M = 64.0
TEXTURE_SIZE = 256
TEXEL_OFFSET = 2.0**16
"""Keeps texel coordinates positive, so that truncation is `floor`, within float32 precision."""
SKY_SHADES = 64

raster_kernel = compile_kernel(fastmath=True, nogil=True, error_model="numpy")


@raster_kernel
def _get_first_pixel_after(edge: float, count: int) -> int:
    """Return the index of the first pixel whose centre is after `edge`, clipped to [0, count]."""
    return int(min(max(edge + 0.5, 0.0), float(count)))


@raster_kernel
def draw_backdrop(pixels: Array, origin: Array, rays: Array, texture: Array, sky: Array) -> None:
    """Fill `pixels` (H, W) with the tiled ground `texture` and the `sky` gradient."""
    height, width = pixels.shape
    mask = np.int32(TEXTURE_SIZE - 1)
    scale, horizon = float32(-origin[2] * TEXELS_PER_M), float32(-1e-3)
    east = float32(origin[0] * TEXELS_PER_M % TEXTURE_SIZE + TEXEL_OFFSET)
    north = float32(origin[1] * TEXELS_PER_M % TEXTURE_SIZE + TEXEL_OFFSET)
    step_x, step_y, step_z = float32(rays[0, 0]), float32(rays[1, 0]), float32(rays[2, 0])
    texels, flat_texture = np.empty(width, np.uint32), texture.reshape(-1)
    for v in range(height):
        x = float32(0.5 * step_x + rays[0, 1] * (v + 0.5) + rays[0, 2])
        y = float32(0.5 * step_y + rays[1, 1] * (v + 0.5) + rays[1, 2])
        z = float32(0.5 * step_z + rays[2, 1] * (v + 0.5) + rays[2, 2])
        for u in range(width):  # No branch and no gather, so that this loop vectorises.
            distance = scale / min(z + float32(u) * step_z, horizon)
            column = np.int32(east + distance * (x + float32(u) * step_x)) & mask
            row = np.int32(north + distance * (y + float32(u) * step_y)) & mask
            texels[u] = row * TEXTURE_SIZE + column
        for u in range(width):
            pixels[v, u] = flat_texture[texels[u]]
        for u in range(width if max(z, z + width * step_z) >= horizon else 0):
            elevation = z + float32(u) * step_z - horizon
            if elevation >= 0:
                pixels[v, u] = sky[min(int(elevation * 2 * SKY_SHADES), SKY_SHADES - 1)]


@raster_kernel
def draw_discs(pixels: Array, origin: Array, rays: Array, discs: Array) -> None:
    """Tint the ground in `discs` (D, 5): x, y, radius, gain on the ground colour, added colour.

    A ray intersects a disc where a quadratic in u is negative, so each row has one span.
    """
    height, width = pixels.shape
    for disc in range(discs.shape[0]):
        dx = origin[0] - discs[disc, 0]
        dy = origin[1] - discs[disc, 1]
        radius = discs[disc, 2]
        gain, added_colour = int(discs[disc, 3] * 256), int(discs[disc, 4])
        x1 = dx * rays[2, 0] - origin[2] * rays[0, 0]
        y1 = dy * rays[2, 0] - origin[2] * rays[1, 0]
        z1 = radius * rays[2, 0]
        a = x1 * x1 + y1 * y1 - z1 * z1
        for v in range(height if a > 0 else 0):
            z = rays[2, 1] * (v + 0.5) + rays[2, 2]
            x0 = dx * z - origin[2] * (rays[0, 1] * (v + 0.5) + rays[0, 2])
            y0 = dy * z - origin[2] * (rays[1, 1] * (v + 0.5) + rays[1, 2])
            z0 = radius * z
            b = x0 * x1 + y0 * y1 - z0 * z1
            discriminant = b * b - a * (x0 * x0 + y0 * y0 - z0 * z0)
            if discriminant > 0 and z - rays[2, 0] * b / a < 0:
                left = (-b - math.sqrt(discriminant)) / a
                right = (-b + math.sqrt(discriminant)) / a
                for u in range(
                    _get_first_pixel_after(left, width), _get_first_pixel_after(right, width)
                ):
                    red_blue = ((pixels[v, u] & 0xFF00FF) * gain >> 8) & 0xFF00FF
                    green = ((pixels[v, u] & 0xFF00) * gain >> 8) & 0xFF00
                    pixels[v, u] = red_blue + green + added_colour


@raster_kernel
def draw_meshes(
    pixels: Array,
    inverse_depth: Array,
    projected: Array,
    origin: Array,
    projection: Array,
    sun: Array,
    instances: Array,
    styles: Array,
    vertices: Array,
    faces: Array,
    surfaces: Array,
    starts: Array,
    radii: Array,
) -> None:
    """Draw flat-shaded `instances`. See `RenderScene` and `MeshTable` for the arguments' layouts.

    `inverse_depth` (H, W) is the depth buffer, in 1/m. `projected` (V, 5) is a scratch buffer for
    one mesh's vertices. Edge functions use homogeneous coordinates, so a face that crosses the
    camera plane needs no clipping.
    """
    height, width = pixels.shape
    for instance in range(instances.shape[0]):
        mesh = int(instances[instance, 0])
        x = instances[instance, 1]
        y = instances[instance, 2]
        scale_x, scale_y, scale_z = styles[instance, 0], styles[instance, 1], styles[instance, 2]
        depth = projection[2, 0] * x + projection[2, 1] * y + projection[2, 3]
        if depth < -radii[mesh] * max(scale_x, scale_y, scale_z):
            continue
        cos = math.cos(instances[instance, 3])
        sin = math.sin(instances[instance, 3])
        first, outcode = starts[mesh, 0], 15
        for vertex in range(starts[mesh + 1, 0] - first):
            local_x, local_y = (
                scale_x * vertices[first + vertex, 0],
                scale_y * vertices[first + vertex, 1],
            )
            px, py = x + cos * local_x - sin * local_y, y + sin * local_x + cos * local_y
            pz = scale_z * vertices[first + vertex, 2]
            pu = (
                projection[0, 0] * px
                + projection[0, 1] * py
                + projection[0, 2] * pz
                + projection[0, 3]
            )
            pv = (
                projection[1, 0] * px
                + projection[1, 1] * py
                + projection[1, 2] * pz
                + projection[1, 3]
            )
            pw = (
                projection[2, 0] * px
                + projection[2, 1] * py
                + projection[2, 2] * pz
                + projection[2, 3]
            )
            projected[vertex, 0] = pu
            projected[vertex, 1] = pv
            projected[vertex, 2] = pw
            projected[vertex, 3] = pu / max(pw, NEAR_M)
            projected[vertex, 4] = pv / max(pw, NEAR_M)
            outcode &= (pu < 0) + 2 * (pu > width * pw) + 4 * (pv < 0) + 8 * (pv > height * pw)
        if outcode:
            continue
        local_origin_x = (cos * (origin[0] - x) + sin * (origin[1] - y)) / scale_x
        local_origin_y = (cos * (origin[1] - y) - sin * (origin[0] - x)) / scale_y
        local_origin_z = origin[2] / scale_z
        sun_x, sun_y = cos * sun[0] + sin * sun[1], cos * sun[1] - sin * sun[0]
        for face in range(starts[mesh, 1], starts[mesh + 1, 1]):
            nx, ny, nz = surfaces[face, 0], surfaces[face, 1], surfaces[face, 2]
            if (
                nx * local_origin_x + ny * local_origin_y + nz * local_origin_z
                <= surfaces[face, 3] + 1e-9
            ):
                continue
            i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
            aw, bw, cw = projected[i, 2], projected[j, 2], projected[k, 2]
            if max(aw, max(bw, cw)) < NEAR_M:
                continue
            u_min = min(projected[i, 3], min(projected[j, 3], projected[k, 3]))
            u_max = max(projected[i, 3], max(projected[j, 3], projected[k, 3]))
            v_min = min(projected[i, 4], min(projected[j, 4], projected[k, 4]))
            v_max = max(projected[i, 4], max(projected[j, 4], projected[k, 4]))
            if min(aw, min(bw, cw)) < NEAR_M:
                u_min, u_max, v_min, v_max = 0.0, float(width), 0.0, float(height)
            top = _get_first_pixel_after(v_min, height)
            bottom = _get_first_pixel_after(v_max, height)
            if top >= bottom or _get_first_pixel_after(u_min, width) >= _get_first_pixel_after(
                u_max, width
            ):
                continue
            au = projected[i, 0]
            av = projected[i, 1]
            bu = projected[j, 0]
            bv = projected[j, 1]
            cu, cv = projected[k, 0], projected[k, 1]
            # Inside the face, e_u * u + e_v * v + e_1 is negative for each edge e of a, b, c.
            a_u, a_v, a_1 = bv * cw - bw * cv, bw * cu - bu * cw, bu * cv - bv * cu
            b_u, b_v, b_1 = cv * aw - cw * av, cw * au - cu * aw, cu * av - cv * au
            c_u, c_v, c_1 = av * bw - aw * bv, aw * bu - au * bw, au * bv - av * bu
            inverse_determinant = 1.0 / (au * a_u + av * a_v + aw * a_1)
            light = AMBIENT + 0.08 * nz + max(nx * sun_x + ny * sun_y + nz * sun[2], 0.0)
            colour = 0
            for channel in range(3):
                value = surfaces[face, 4 + channel] * styles[instance, 3 + channel] * light
                colour |= int(min(value, 255.0)) << 8 * channel
            for v in range(top, bottom):
                left, right = u_min, u_max
                a = a_v * (v + 0.5) + a_1
                b = b_v * (v + 0.5) + b_1
                c = c_v * (v + 0.5) + c_1
                for slope, offset in ((a_u, a), (b_u, b), (c_u, c)):
                    if slope > 1e-12:
                        right = min(right, -offset / slope)
                    elif slope < -1e-12:
                        left = max(left, -offset / slope)
                    elif offset > 0:
                        right = 0.0
                slope = (a_u + b_u + c_u) * inverse_determinant
                offset = (a + b + c) * inverse_determinant
                for u in range(
                    _get_first_pixel_after(left, width), _get_first_pixel_after(right, width)
                ):
                    pixel_inverse_depth = slope * (u + 0.5) + offset
                    if pixel_inverse_depth > inverse_depth[v, u]:
                        inverse_depth[v, u], pixels[v, u] = pixel_inverse_depth, colour


@raster_kernel
def clear_depth(inverse_depth: Array, origin: Array, rays: Array) -> None:
    """Fill `inverse_depth` (H, W) with that of the ground plane, which occludes z < 0."""
    height, width = inverse_depth.shape
    slope = float32(-rays[2, 0] / origin[2])
    for v in range(height):
        offset = float32(-(0.5 * rays[2, 0] + rays[2, 1] * (v + 0.5) + rays[2, 2]) / origin[2])
        for u in range(width):
            inverse_depth[v, u] = offset + slope * float32(u)
