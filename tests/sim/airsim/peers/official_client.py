"""Runs in the official `airsim` client's environment, and prints its results as JSON."""

import json
import sys

import airsim
import numpy as np

client = airsim.MultirotorClient("127.0.0.1", int(sys.argv[1]))
client.confirmConnection()
client.enableApiControl(True)
armed = client.armDisarm(True)
client.takeoffAsync().join()
client.moveByVelocityZAsync(1, 0, -1, 2).join()
client.simPause(True)
state = client.getMultirotorState().kinematics_estimated


def get_centre_pixel():
    (reply,) = client.simGetImages(
        [airsim.ImageRequest("fpv", airsim.ImageType.Scene, False, False)]
    )
    image = np.frombuffer(reply.image_data_uint8, np.uint8).reshape(reply.height, reply.width, 3)
    return image[reply.height // 2, reply.width // 2].tolist()


initial_pixel = get_centre_pixel()
pose = airsim.Pose(state.position + airsim.Vector3r(3, 0, 1))
name = client.simSpawnObject("crate", "Cube", pose, airsim.Vector3r(1, 2, 2))
client.simSetObjectMaterialFromTexture(name, sys.argv[2])
result = {"armed": armed, "x": state.position.x_val, "z": state.position.z_val}
result |= {
    "bgr_before": initial_pixel,
    "bgr_after": get_centre_pixel(),
    "png": list(client.simGetImage("0", 0)[1:4]),
}
print(json.dumps(result))
